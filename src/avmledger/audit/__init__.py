"""Splits, models, interval methods and tests. Arrays in, arrays out: no files, no SQL."""
