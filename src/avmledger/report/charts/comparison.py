"""The chart of a comparison: each model's fold scores, their mean and its test score."""

from collections.abc import Sequence

from avmledger.report.charts import axes
from avmledger.report.charts.plot import SERIES, Plot, in_rows
from avmledger.report.charts.rows import Model


def fold_scores(models: Sequence[Model], floor: float, x_title: str) -> Plot:
    """Scores under `floor` are drawn at it."""
    scores = [score for row in models for score in (*row["fold_scores"], row["test_score"])]
    x = axes.around((max(score, floor) for score in scores), x_title)
    plot = in_rows([row["model"] for row in models], x)
    for y, row in enumerate(models):
        folds = [(max(score, floor), y) for score in row["fold_scores"]]
        plot.add("points", f"{SERIES[0]} faint", folds, 0.85)
        plot.add("points", SERIES[4], [(max(row["cv_mean"], floor), y - 0.22)])
        plot.add("points", SERIES[1], [(max(row["test_score"], floor), y + 0.22)])
    return plot
