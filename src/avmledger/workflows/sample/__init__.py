"""Drawing valuations for review."""
