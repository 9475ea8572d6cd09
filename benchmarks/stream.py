"""Monthly recalibration in a moving market, against MAPIE's adaptive conformal inference.

python benchmarks/stream.py [SEEDS]

Each month 300 properties are valued on a real ledger, sold and settled. MAPIE gets the same model,
calibration sales and stream, and is shown at whichever of its settings scores best in hindsight.
"""

import sys
import tempfile
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from live import ROLES, print_table

import avmledger
from avmledger.arrays import DAY

LEVEL = 0.9
N_AUDITED, N_MONTHLY, NOISE = 2000, 300, 0.12
MONTHS = np.arange(1, 13)
# The logarithm of the market's level in each month, against the audited sales.
MARKETS = {
    "Steady": 0 * MONTHS,
    "A step of 20%": 0 * MONTHS + np.log(1.2),
    "A rise of 1.5% a month": MONTHS * np.log(1.015),
    "Boom and bust": np.where(MONTHS <= 6, 0.03 * MONTHS, 0.18 - 0.04 * (MONTHS - 6)),
    "One mispriced building": 0 * MONTHS,
}
N_FLATS, MISPRICING = 20, 1.4
GAMMAS = (0.001, 0.005, 0.02)


def sales_of(generator, n_sales, start, n_days, level=0.0):
    area, age = generator.uniform(60, 220, n_sales), generator.uniform(0, 80, n_sales)
    worth = 12 + 0.006 * area - 0.004 * age + level
    return pd.DataFrame(
        {
            "parcel": [f"{start}/{number}" for number in range(n_sales)],
            "sold": np.datetime64(start, "D")
            + np.sort(generator.integers(0, n_days, n_sales) * DAY),
            "area": area.round(1),
            "age": age.round(1),
            "price": np.exp(worth + generator.normal(0, NOISE, n_sales)).round(),
        }
    )


def stream(market, seed):
    """The audited sales and each month's. A seed's markets differ only in their prices."""
    generator = np.random.default_rng(seed)
    past = sales_of(generator, N_AUDITED, "2022-01", 365)
    months = [
        sales_of(generator, N_MONTHLY, f"2023-{month:02}", 28, level)
        for month, level in zip(MONTHS, MARKETS[market], strict=True)
    ]
    if market == "One mispriced building":
        months[0].loc[N_MONTHLY - N_FLATS :, "price"] *= MISPRICING
    return past, months


def ours(past, months, folder):
    """The lower and upper bounds, by month."""
    ledger = avmledger.Ledger(Path(folder) / "stream.duckdb")
    ledger.run(past, **ROLES, feature=["area", "age"], method="log", splits=1)
    bounds = []
    for sales in months:
        day = str(sales["sold"].min().date().replace(day=1))
        issued = ledger.value(sales[["parcel", "area", "age"]], date=day, recalibrate=True)
        ledger.settle(sales)
        bounds.append(issued[["lower_bound", "upper_bound"]].to_numpy())
    assert ledger.verify().problems == []
    return np.array(bounds)


def mapie(past, months, gamma, rolls):
    """With `rolls`, each month's scores also replace the oldest ones."""
    from mapie.conformity_scores import AbsoluteConformityScore
    from mapie.regression import TimeSeriesRegressor
    from sklearn.linear_model import LinearRegression

    def pair(sales):
        return sales[["area", "age"]].to_numpy(), np.log(sales["price"].to_numpy())

    cut = len(past) * 3 // 4
    model = LinearRegression().fit(*pair(past[:cut]))
    score = AbsoluteConformityScore(sym=False)  # So that it too can follow the market.
    peer = TimeSeriesRegressor(model, method="aci", cv="prefit", conformity_score=score)
    peer.fit(*pair(past[cut:]))
    bounds = []
    for sales in months:
        features, price = pair(sales)
        found = peer.predict(features, confidence_level=LEVEL, allow_infinite_bounds=True)[1]
        # An infinite bound would make its score infinite, so it is held at the extreme error.
        extremes = np.quantile(peer.conformity_scores_, [0, 1]) + model.predict(features)[:, None]
        bounds.append(np.exp(np.where(np.isfinite(found[:, :, 0]), found[:, :, 0], extremes)))
        peer.adapt_conformal_inference(features, price, gamma=gamma, confidence_level=LEVEL)
        if rolls:
            peer.update(features, price)
    return np.array(bounds)


def figures(bounds, months):
    """Coverage, each month's relative width, and the mean interval score."""
    price = np.array([sales["price"] for sales in months])
    lower, upper = bounds[..., 0], bounds[..., 1]
    outside = np.maximum(np.maximum(lower - price, price - upper), 0)
    widths = (2 * (upper - lower) / (upper + lower)).mean(axis=1)
    score = (upper - lower + 2 / (1 - LEVEL) * outside).mean()
    return (outside == 0).mean(), widths, score


def rows(n_seeds):
    steady = None
    for market in MARKETS:
        own, peers = [], []
        for seed in range(n_seeds):
            past, months = stream(market, seed)
            with tempfile.TemporaryDirectory() as folder:
                own.append(figures(ours(past, months, folder), months))
            settings = product(GAMMAS, (False, True))
            peers.append([figures(mapie(past, months, *s), months)[::2] for s in settings])
        coverage, widths, score = map(np.array, zip(*own, strict=True))
        steady = widths if steady is None else steady
        peer = min(np.mean(peers, axis=0), key=lambda pair: pair[1])
        yield (
            market,
            f"{coverage.mean():.1%} ({coverage.min():.1%} to {coverage.max():.1%})",
            f"{widths.mean() / steady.mean():.2f}",
            f"{(widths / steady).mean(axis=0).max():.2f}",
            f"{score.mean():,.0f}",
            f"{peer[0]:.1%}",
            f"{peer[1]:,.0f}",
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    widths = ("Width", "Widest month")
    header = ("Market", "Covered", *widths, "Score", "MAPIE covered", "MAPIE score")
    print_table(header, rows(int(sys.argv[1]) if sys.argv[1:] else 5))
