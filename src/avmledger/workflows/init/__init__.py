"""Drafting a plan for a file of sales."""
