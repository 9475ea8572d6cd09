"""Auditing a model or someone else's figures, and recording the run."""
