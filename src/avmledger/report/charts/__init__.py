"""Altair charts. Each takes its words from a template, and its width in pixels last."""

from avmledger.report.charts import comparison, coverage, marks, sales

__all__ = ["comparison", "coverage", "marks", "sales"]
