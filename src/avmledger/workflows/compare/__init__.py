"""Tuning and comparing models."""
