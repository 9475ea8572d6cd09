"""The chart of a comparison: each model's fold scores, their mean and its test score."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from avmledger.ledger.reader import Row
from avmledger.report.charts.marks import SERIES, chart_of, scale_over
from avmledger.report.charts.rows import Model
from avmledger.report.svg import framed

_ROW_HEIGHT = 48


def fold_scores(models: Sequence[Model], floor: float, x_title: str, width: int) -> Any:
    """Scores under `floor` are drawn at it."""

    def placed(scores: list[tuple[str, float]]) -> list[Row]:
        return [{"model": model, "score": max(score, floor)} for model, score in scores]

    folds = placed([(row["model"], score) for row in models for score in row["fold_scores"]])
    means = placed([(row["model"], row["cv_mean"]) for row in models])
    tests = placed([(row["model"], row["test_score"]) for row in models])
    scale = scale_over(point["score"] for point in (*folds, *tests))
    x = alt.X("score:Q", scale=scale, axis=alt.Axis(title=x_title, tickCount=width // 90))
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
