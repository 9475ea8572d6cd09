"""Charts. Each takes its words from a template, and charts/plot.html draws it."""

from avmledger.report.charts import axes, comparison, coverage, plot, sales

__all__ = ["axes", "comparison", "coverage", "plot", "sales"]
