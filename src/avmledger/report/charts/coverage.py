"""Charts of coverage against its promise."""

from collections.abc import Sequence

from avmledger.ledger.reader import Row
from avmledger.report.charts import axes
from avmledger.report.charts.plot import SERIES, Estimate, Plot, labelled_bars
from avmledger.report.charts.rows import Month, RunBand, Split, Test


def by_group(rows: Sequence[Test], labels: Sequence[str], level: float, x_title: str) -> Plot:
    x = axes.of_shares([level, 1, *(row["ci_low"] for row in rows)], x_title)
    return labelled_bars(labels, map(_estimate, rows), level, x)


def along(
    rows: Sequence[Test], labels: Sequence[str], level: float, x_title: str, y_title: str
) -> Plot:
    """Groups that have an order, such as months, from left to right."""
    y = axes.of_shares([level, 1, *(row["ci_low"] for row in rows)], y_title)
    plot = Plot(axes.in_order(labels, x_title), y)
    plot.guide(level)
    plot.estimates(map(_estimate, rows))
    return plot


def by_month(rows: Sequence[Month], level: float, x_title: str, y_title: str) -> Plot:
    coverage = [row["coverage"] for row in rows]
    x = axes.in_order([row["sold_in"] for row in rows], x_title)
    plot = Plot(x, axes.of_shares([level - 0.1, 1, *coverage], y_title), 190)
    plot.guide(level)
    plot.series(SERIES[0], [*enumerate(coverage)])
    return plot


def by_split(
    rows: Sequence[Split], labels: Sequence[str], level: float, x_title: str, y_title: str
) -> Plot:
    ends = [row[name] for row in rows for name in ("coverage", "band_low", "band_high")]
    plot = Plot(axes.in_order(labels, x_title), axes.of_shares([level, *ends], y_title), 190)
    edges = [(x + side, row) for x, row in enumerate(rows) for side in (-0.5, 0.5)]
    tops = [(x, row["band_high"]) for x, row in edges]
    plot.add("area", "band", tops + [(x, row["band_low"]) for x, row in reversed(edges)])
    plot.guide(level)
    for x, row in enumerate(rows):
        plot.add(
            "points", "fails" if row["is_under_band"] else "holds", [(x, row["coverage"])], 0.7
        )
    return plot


def by_level(rows: Sequence[Row], regimes: Sequence[str], x_title: str, y_title: str) -> Plot:
    """Each row has a `level`, and its coverage under each regime's name."""
    plot = Plot(axes.of_shares([0, 1], x_title), axes.of_shares([0, 1], y_title), 280, 400)
    plot.add("line", "guide", [(0, 0), (1, 1)])
    for style, name in zip(SERIES, regimes, strict=False):
        plot.series(style, [(row["level"], row[name]) for row in rows if row[name] is not None])
    return plot


def by_run(
    rows: Sequence[RunBand], run_ids: Sequence[int], level: float | None, x_title: str, y_title: str
) -> Plot:
    """A line for each run, over its value bands."""
    bands = sorted({row["band"] for row in rows})
    y = axes.of_shares([level, 1, *(row["coverage"] for row in rows)], y_title)
    plot = Plot(axes.in_order([*map(str, bands)], x_title), y, 230)
    if level:
        plot.guide(level)
    for style, run_id in zip(SERIES, run_ids, strict=False):
        own = [row for row in rows if row["run_id"] == run_id and row["coverage"] is not None]
        plot.series(style, [(bands.index(row["band"]), row["coverage"]) for row in own])
    return plot


def _estimate(test: Test) -> Estimate:
    return test["coverage"], test["ci_low"], test["ci_high"], test["verdict"]
