"""`--model ensemble --method adaptive` beside MAPIE's CQR around LightGBM, on the same splits.

    AVMLEDGER_DATA=FOLDER python benchmarks/methods.py [MARKET]... [--splits N] [--jobs N]

Prints a Markdown table, and exits 1 if a full run misses a target.
"""

import argparse
import logging
import os
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from lightgbm import LGBMRegressor
from mapie.regression import ConformalizedQuantileRegressor
from threadpoolctl import threadpool_limits

from avmledger.arrays import Floats
from avmledger.audit.fitting import audit_split
from avmledger.audit.inputs import CALIBRATION, TEST, TRAIN, Properties, Recipe, Split
from avmledger.audit.splits import random_split
from avmledger.data.options import ReadOptions
from avmledger.data.sales.read import read_sales
from avmledger.wording import amount
from avmledger.workflows.features import properties_of

LEVEL = Fraction(9, 10)
LEAST_COVERAGE = 0.895

Bounds = tuple[Floats, Floats, Floats]  # Valuation, lower and upper, for the test sales.
Contender = Callable[[Properties, Floats, Split], Bounds]


@dataclass(frozen=True)
class Market:
    file: str
    options: ReadOptions
    n_splits: int
    most_ratio: float
    least_band_coverage: float
    n_bands: int = 10


MARKETS = {
    "sindian": Market("sindian.csv", ReadOptions(), 100, 0.95, 0.0, n_bands=5),
    "ames": Market(
        "AmesHousing.csv",
        ReadOptions(target="SalePrice", id=("PID",), ignore=("Order",)),
        20,
        0.80,
        0.875,
    ),
    "king-county": Market(
        "kc_house_data.csv", ReadOptions(target="price", id=("id",), date="date"), 10, 0.86, 0.875
    ),
}


def ours(model: str, method: str, properties: Properties, price: Floats, split: Split) -> Bounds:
    recipe = Recipe(model=model, method=method, level=LEVEL)
    intervals = audit_split(properties, price, recipe, split).intervals
    return intervals.prediction.valuation, intervals.lower, intervals.upper


def mapie(on_logs: bool, properties: Properties, price: Floats, split: Split) -> Bounds:
    """Default LightGBM on the same features, with its own handling of categories and gaps."""
    logging.disable(logging.INFO)  # MAPIE logs every crossing of quantiles.
    warnings.filterwarnings("ignore", "X does not have valid feature names")
    features = np.hstack(
        [properties.numbers, np.where(properties.codes < 0, np.nan, properties.codes)]
    )
    categorical = list(range(len(properties.number_names), features.shape[1]))
    target = np.log(price) if on_logs else price
    train, calibration, test = (split.rows(role) for role in (TRAIN, CALIBRATION, TEST))
    alpha = float(1 - LEVEL)
    quantile_models = [
        LGBMRegressor(
            objective="quantile", alpha=quantile, random_state=split.seed, n_jobs=1, verbose=-1
        ).fit(features[train], target[train], categorical_feature=categorical)
        for quantile in (alpha / 2, 1 - alpha / 2, 0.5)
    ]
    regressor = ConformalizedQuantileRegressor(quantile_models, float(LEVEL), prefit=True)
    regressor.conformalize(features[calibration], target[calibration])
    middle, ends = regressor.predict_interval(features[test], symmetric_correction=True)
    figures = np.array([middle, ends[:, :, 0].min(axis=1), ends[:, :, 0].max(axis=1)])
    valuation, lower, upper = np.exp(figures) if on_logs else figures
    return valuation, lower, upper


RIVAL, OURS = "MAPIE CQR, LightGBM", "`ensemble`, `adaptive`"
CONTENDERS: dict[str, Contender] = {
    "`ols`, `absolute`": partial(ours, "ols", "absolute"),
    RIVAL: partial(mapie, False),
    f"{RIVAL} on ln price": partial(mapie, True),
    OURS: partial(ours, "ensemble", "adaptive"),
}


def measure(
    contender: Contender, properties: Properties, price: Floats, seed: int, n_bands: int
) -> dict[str, float]:
    split = random_split(len(price), seed, properties.property_codes)
    with threadpool_limits(1):
        started = time.process_time()
        valuation, lower, upper = contender(properties, price, split)
        seconds = time.process_time() - started
    sold_for = price[split.rows(TEST)]
    outside = np.maximum(lower - sold_for, 0) + np.maximum(sold_for - upper, 0)
    covered = outside == 0
    bands = np.array_split(covered[np.argsort(valuation, kind="stable")], n_bands)
    return {
        "coverage": covered.mean(),
        "width": np.mean(upper - lower),
        "score": np.mean(upper - lower + 2 / float(1 - LEVEL) * outside),
        "seconds": seconds,
    } | {f"band_{number}": band.mean() for number, band in enumerate(bands)}


def compare(market: Market, folder: Path, n_splits: int, jobs: int) -> pd.DataFrame:
    """One row for each contender: its means over the splits."""
    sales = read_sales(folder / market.file, market.options)
    problem = properties_of(sales), sales.price
    means = {}
    for name, contender in CONTENDERS.items():
        tasks = (
            delayed(measure)(contender, *problem, seed, market.n_bands) for seed in range(n_splits)
        )
        means[name] = pd.DataFrame(Parallel(jobs)(tasks)).mean()
    table = pd.DataFrame(means).T
    return table.assign(
        worst_band=table.filter(like="band_").min(axis=1), ratio=table.score / table.score[RIVAL]
    )


def meets_targets(market: Market, table: pd.DataFrame) -> bool:
    row = table.loc[OURS]
    return bool(
        row.coverage >= LEAST_COVERAGE
        and row.ratio <= market.most_ratio
        and row.worst_band >= market.least_band_coverage
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("markets", nargs="*", metavar="MARKET", help=", ".join(MARKETS))
    parser.add_argument("--splits", type=int, help="a quick look, with no verdict on the targets")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    if not set(arguments.markets) <= set(MARKETS):
        parser.error(f"the markets are {', '.join(MARKETS)}")
    if not os.environ.get("AVMLEDGER_DATA"):
        parser.error("set AVMLEDGER_DATA to the folder of public sales files")
    print("| Data (splits) | Recipe | Coverage | Worst band | Width | Score | Ratio | CPU s |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    missed = []
    for key in arguments.markets or MARKETS:
        market = MARKETS[key]
        n_splits = arguments.splits or market.n_splits
        table = compare(market, Path(os.environ["AVMLEDGER_DATA"]), n_splits, arguments.jobs)
        for name, row in table.iterrows():
            print(
                f"| {key} ({n_splits}) | {name} | {row.coverage:.4f} | {row.worst_band:.3f} "
                f"| {amount(row.width)} | {amount(row.score)} | {row.ratio:.3f} "
                f"| {row.seconds:.2g} |",
                flush=True,
            )
        if not arguments.splits and not meets_targets(market, table):
            missed.append(key)
    if missed:
        print(f"Targets missed on: {', '.join(missed)}.", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
