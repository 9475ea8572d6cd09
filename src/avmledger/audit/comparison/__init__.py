"""Comparing models: a grid search on shared folds, a test on held-out sales, and significance."""
