"""Ranking suppliers cell by cell, and following that order on later sales."""
