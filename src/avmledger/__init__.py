"""Audit automated property valuation models."""
