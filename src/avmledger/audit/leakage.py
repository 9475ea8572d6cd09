"""Finding features that give the price away, such as a price per square foot beside the area."""

import re
from collections.abc import Collection

import numpy as np

from avmledger.arrays import Floats
from avmledger.audit.inputs import Properties

GIVEAWAY_R_SQUARED = 0.99  # Honest pairs of features have reached 0.75.
_SAMPLE_ROWS = 1_000
_FEWEST_ROWS = 20
_FEWEST_PRICES = 10  # Any two-valued feature can explain two prices.
_COLLINEAR = 1e-9
_EXACT = 1e-12
_MONEY = re.compile(
    r"pri[cx]|preis|pre[cç]|prezz|cena|цена|[價价価]|단가|psf|value|amount|tax|[$€£/]|"
    r"(?<![a-z])per(?![a-z])"
)


def find_giveaway(
    properties: Properties, price: Floats, *, allowed: Collection[str] = ()
) -> tuple[tuple[str, ...], float] | None:
    """The one or two numeric features that explain over 99% of log price, with that R².

    Each feature is tried as it is and as its logarithm, on the rows that have it, which must be
    at least half of them. Of a pair, the likelier culprit comes first. A giveaway is passed over
    if that culprit is `allowed`: naming the floor area does not excuse the price per square foot.
    """
    rows = np.arange(len(price))
    if len(price) > _SAMPLE_ROWS:
        # Steps of the golden ratio spread evenly and fall in with no period in the file.
        rows = (np.arange(_SAMPLE_ROWS) * 0.6180339887498949 % 1 * len(price)).astype(np.int64)
    log_price = np.log(price[rows])
    names = properties.number_names
    if not names or len(rows) < _FEWEST_ROWS or len(set(log_price.tolist())) < _FEWEST_PRICES:
        return None
    numbers = properties.numbers[rows]
    # Registers write 0 for "unknown", so a logarithm passes over such rows as it does gaps.
    forms = np.hstack([numbers, np.log(np.where(numbers > 0, numbers, np.nan))])
    by_form = _r_squared(forms, log_price).reshape(2, len(names), 2, len(names))
    explained = by_form.max(axis=(0, 2))

    alone = np.maximum(by_form[0, :, 0].diagonal(), by_form[1, :, 1].diagonal())
    for feature in np.argsort(-alone):
        if alone[feature] > GIVEAWAY_R_SQUARED and names[feature] not in allowed:
            return (names[feature],), float(alone[feature])
    is_honest = alone <= GIVEAWAY_R_SQUARED
    explained = np.triu(explained * np.outer(is_honest, is_honest), k=1)
    pairs: list[list[int]] = np.argwhere(explained > GIVEAWAY_R_SQUARED).tolist()
    for pair in sorted(pairs, key=lambda pair: -explained[*pair]):
        is_quotient = _is_quotient(numbers[:, pair], price[rows])
        culprit, other = sorted(
            pair,
            key=lambda i: (
                not is_quotient[pair.index(i)],
                not _MONEY.search(names[i].casefold()),
                alone[i],
            ),
        )
        if names[culprit] not in allowed:
            return (names[culprit], names[other]), float(explained[*pair])
    return None


def _is_quotient(pair: Floats, price: Floats) -> list[bool]:
    """Whether each of two columns was worked out from the price and the other one.

    Their product then misses the price by just what that column lost when it was rounded.
    """
    is_known = (pair > 0).all(axis=1)
    if not is_known.any():
        return [False, False]
    products = np.log(pair[is_known]).sum(axis=1) - np.log(price[is_known])
    miss = max(float(np.median(np.abs(products - np.median(products)))), _EXACT)
    answers = []
    for values in pair[is_known].T:
        steps = (10.0**-d for d in range(-3, 9) if (values.round(d) == values).mean() > 0.95)
        rounding = max(float(np.median(next(steps, 0) / 4 / values)), _EXACT)
        answers.append(0.5 < miss / rounding < 2)
    return answers


def _r_squared(forms: Floats, target: Floats) -> Floats:
    """R² of the target on each pair of columns, over the rows that have both.

    The diagonal holds each column alone.
    """
    known = (~np.isnan(forms)).astype(np.float64)
    with np.errstate(all="ignore"):
        x = np.nan_to_num(forms - np.nansum(forms, axis=0) / known.sum(axis=0))
        y = (target - target.mean())[:, None]
        n = known.T @ known
        sum_x, sum_y = x.T @ known, (known * y).T @ known
        xx = (x * x).T @ known - sum_x**2 / n
        yy = (known * y * y).T @ known - sum_y**2 / n
        with_target = ((x * y).T @ known - sum_x * sum_y / n) / np.sqrt(xx * yy)
        between = (x.T @ x - sum_x * sum_x.T / n) / np.sqrt(xx * xx.T)
        unshared = 1 - between**2
        added = (with_target.T - between * with_target) ** 2 / unshared
        r_squared = with_target**2 + np.where(unshared > _COLLINEAR, added, 0)
        # On its own rows a column may be constant, and rounding must not pass for a fit.
        varies = xx > _COLLINEAR * ((x * x).T @ known)
    is_sound = (n >= max(_FEWEST_ROWS, len(target) / 2)) & varies & varies.T & (yy > _COLLINEAR)
    return np.asarray(np.where(is_sound & np.isfinite(r_squared), np.minimum(r_squared, 1), 0))
