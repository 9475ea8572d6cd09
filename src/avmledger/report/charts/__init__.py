"""Altair charts. Each function takes the width in pixels last, and text only as data."""
