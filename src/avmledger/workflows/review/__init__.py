"""A run's verdict as a gate, and a reviewer's decision on it."""
