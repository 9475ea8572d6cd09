"""Telling two honest fits of one recipe from a fit whose figures were changed afterwards.

Drift is small beside the model's errors, touches every property a little, and knows nothing of
the prices. Only the figures are weighed: a forger could also rewrite the recorded versions.
"""

from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats, Ints

TOLERANCE = 1e-6  # Of a figure's typical size. Another machine's arithmetic differs far less.
MOST_OF_ERROR, MOST_OF_WIDTH = 0.5, 0.2  # Limits on the mean change in valuations and in bounds.
MOST_OVER_MEDIAN, MOST_OVER_NINTH_DECILE = 100, 25  # Limits on any one change.
# A measure must not differ both significantly and by more than this share, or a point of coverage.
MOST_Z, MOST_GAIN = 3.5, 0.01
MOST_GAIN_OF_OLD_RECIPE = 0.1
MEASURES = ("error", "score", "coverage")


@dataclass(frozen=True)
class Figures:
    valuation: Floats
    lower: Floats
    upper: Floats

    def at(self, rows: Ints) -> Figures:
        return Figures(self.valuation[rows], self.lower[rows], self.upper[rows])


@dataclass(frozen=True)
class Objection:
    """Why a difference cannot be taken for drift. `kind` names its phrase."""

    kind: str
    figure: str
    recorded: float
    refitted: float
    row: int | None = None


def standing_out(
    recorded: Figures, refitted: Figures, fellows: tuple[Figures, Figures] | None = None
) -> Objection | None:
    """A figure that has changed far more than its fellows: by default, the rest of these."""
    usual = _changes(*(fellows or (recorded, refitted)))
    for name, changes in _changes(recorded, refitted).items():
        median, ninth = np.quantile(usual[name], [0.5, 0.9], method="lower")
        limit = min(MOST_OVER_MEDIAN * median, MOST_OVER_NINTH_DECILE * ninth) + 10 * TOLERANCE
        row = int(changes.argmax())
        if changes[row] > limit or np.isinf(changes[row]):
            then, now = (float(getattr(each, name)[row]) for each in (recorded, refitted))
            return Objection("stands_out", name, then, now, row)
    return None


def too_far(recorded: Figures, refitted: Figures, error: float) -> Objection | None:
    """Changes that are large beside the refit's width, or its mean relative `error`."""
    widths = (refitted.upper - refitted.lower) / _sizes(refitted)
    width = float(np.mean(widths[np.isfinite(widths)])) if np.isfinite(widths).any() else 0.0
    for name, changes in _changes(recorded, refitted).items():
        limit = MOST_OF_ERROR * error if name == "valuation" else MOST_OF_WIDTH * width
        if changes.mean() > limit + TOLERANCE:
            return Objection("too_far", name, float(changes.mean()), limit)
    return None


def relative_error(figures: Figures, price: Floats) -> float:
    return float(np.mean(np.minimum(np.abs(price - figures.valuation) / _sizes(figures), 1)))


class Merits:
    """How well the recorded and the refitted figures fit the prices, summed for each sale."""

    def __init__(self, n_sales: int, level: float) -> None:
        self._level, self._n_rows = level, 0
        self._sums = np.zeros((2, len(MEASURES), n_sales))

    def add(self, rows: Ints, price: Floats, recorded: Figures, refitted: Figures) -> None:
        """No row may be given twice in one call."""
        self._n_rows += len(rows)
        for sums, figures in zip(self._sums, (recorded, refitted), strict=True):
            outside = np.maximum(np.maximum(figures.lower - price, price - figures.upper), 0)
            score = figures.upper - figures.lower + 2 / (1 - self._level) * outside
            error = np.minimum(np.abs(price - figures.valuation) / _sizes(refitted), 1)
            score = np.where(np.isfinite(score), score, 0) / _sizes(refitted)
            sums[:, rows] += np.array([error, score, outside == 0])

    def means(self) -> dict[str, list[float]]:
        """For each measure, the recorded mean and the refit's."""
        means = self._sums.sum(axis=2).T / max(self._n_rows, 1)
        return dict(zip(MEASURES, means.tolist(), strict=True))

    def knowing_the_prices(self, is_old_recipe: bool) -> Objection | None:
        """Two fits of one recipe do equally well. An older one may do worse, but not far better."""
        for (name, (recorded, refitted)), gains in zip(
            self.means().items(), self._sums[1] - self._sums[0], strict=True
        ):
            gains = gains[self._sums[1].any(axis=0)]
            gain = (refitted - recorded) / (1 if name == "coverage" else max(refitted, TOLERANCE))
            if is_old_recipe:
                is_material = name != "coverage" and gain > MOST_GAIN_OF_OLD_RECIPE
            else:
                is_material = abs(gain) > MOST_GAIN
            if is_material and abs(gains.mean()) * np.sqrt(len(gains)) > MOST_Z * gains.std():
                return Objection("knows_prices", name, recorded, refitted)
        return None


def _sizes(figures: Figures) -> Floats:
    sizes = np.abs(figures.valuation)
    return np.asarray(np.maximum(sizes, max(float(np.median(sizes)) / 10, TOLERANCE)))


def _changes(recorded: Figures, refitted: Figures) -> dict[str, Floats]:
    """As shares of the valuation. An infinite or missing figure equals only another."""
    changes = {}
    for name, ours in vars(refitted).items():
        theirs = getattr(recorded, name)
        with np.errstate(invalid="ignore"):
            apart = np.where(theirs == ours, 0, np.abs(theirs - ours) / _sizes(refitted))
        changes[name] = np.where(np.isnan(apart), np.inf, apart)
    return changes
