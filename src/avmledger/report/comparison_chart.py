"""The chart of a comparison: each model's fold scores, their mean and its test score."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from avmledger.ledger.reader import Row
from avmledger.report.charts.marks import SERIES, chart_of, scale_over
from avmledger.report.svg import framed

KEY = (("series0", "one fold"), ("series4", "mean of the folds"), ("series1", "held-out sales"))
# R² has no lower limit, and one wild fold would squeeze all the others into a dot.
LOWEST_DRAWN = -1.0
_ROW_HEIGHT = 48


def fold_scores_chart(models: Sequence[Row], width: int) -> Any:
    folds = _points([(row["model"], score) for row in models for score in row["fold_scores"]])
    means = _points([(row["model"], row["cv_mean"]) for row in models])
    tests = _points([(row["model"], row["test_score"]) for row in models])
    scale = scale_over(point["score"] for point in (*folds, *tests))
    x = alt.X("score:Q", scale=scale, axis=alt.Axis(title="R²", tickCount=width // 90))
    y = alt.Y(
        "model:N",
        scale=alt.Scale(domain=[row["model"] for row in models]),
        axis=alt.Axis(title=None, ticks=False, domain=False, labelPadding=8),
    )

    def layer(points: list[Row], series: int, **style: Any) -> Any:
        colour, shape = SERIES[series]
        marks = chart_of(points, "model score").mark_point(
            color=colour, shape=shape, filled=True, **style
        )
        return marks.encode(x=x, y=y)

    chart = alt.layer(
        layer(folds, 0, size=55, opacity=0.55),
        layer(means, 4, size=90, opacity=1, yOffset=-10),
        layer(tests, 1, size=60, opacity=1, yOffset=10),
    )
    return framed(chart, width, _ROW_HEIGHT * len(models), left=70)


def _points(scores: list[tuple[str, float]]) -> list[Row]:
    return [{"model": model, "score": max(score, LOWEST_DRAWN)} for model, score in scores]
