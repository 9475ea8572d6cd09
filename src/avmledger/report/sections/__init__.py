"""The sections of a run's report. Each figure is one query, printed beneath it."""
