"""How often the ratio study finds what was planted in a roll, and how often it accuses a sound one.

python benchmarks/rolls.py [TRIALS]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import avmledger
from avmledger.arrays import DAY

OPTIONS = {"target": "price", "id": "parcel", "date": "sold", "valuation": "value", "splits": 1}
STUDY = {"stratum": "kind", "group": "town", "prior": "prior"}


def county(seed, n_parcels=50_000, n_sales=2000, n_towns=20, chased=0, level=1, power=1):
    """A roll and its sales. A fifth of each town is shops, at `level`. Town 0 has the `power`.

    The reappraisal is honest: each town has its own growth, and half of each error is mended.
    """
    random = np.random.default_rng(seed)
    numbers = np.arange(n_parcels)
    town, is_shop = numbers % n_towns, numbers // n_towns % 5 == 0
    worth = random.lognormal(12.5, 0.45, n_parcels)
    error = random.normal(0, 0.1, n_parcels)
    prior = worth * np.exp(error - random.uniform(0, 0.15, n_towns)[town])
    value = worth * np.exp(error / 2 + random.normal(0, 0.04, n_parcels))
    value *= np.where(is_shop, level, 1) * np.where(town == 0, worth / np.exp(12.5), 1) ** (
        power - 1
    )
    price = (worth[:n_sales] * random.lognormal(0, 0.08, n_sales)).round(-2)
    value[:n_sales] = np.where(random.random(n_sales) < chased, price, value[:n_sales])
    roll = pd.DataFrame(
        {
            "parcel": [f"P{number:06}" for number in numbers],
            "town": [f"town {number:02}" for number in town],
            "kind": np.where(is_shop, "shop", "home"),
            "value": value.round(-2),
            "prior": prior.round(-2),
        }
    )
    sold = np.datetime64("2025-01-01") + random.integers(0, 365, n_sales) * DAY
    return roll, pd.DataFrame({"parcel": roll.parcel[:n_sales], "sold": sold, "price": price})


def study(ledger, seed, **faults):
    roll, sales = county(seed, **faults)
    run = ledger.run(sales, roll=roll, **OPTIONS, **STUDY)
    failures = run.findings.query("verdict == 'fails' and is_binding")
    return run, failures, failures.statistic.str.startswith("chasing").any()


def trial(ledger, seed):
    _, failures, is_accused = study(ledger, [seed, 0])
    yield "A sound roll is accused of chasing", is_accused
    yield "A sound roll fails on anything", len(failures) > 0
    study(ledger, [seed, 1], n_parcels=2000)
    moved = ledger.diff(1, 2).ratios.is_significant.any()
    yield "`diff` finds a change in the ratios of two sound rolls", moved
    yield (
        "A third of the sold parcels reset to their prices: caught",
        study(ledger, [seed, 2], chased=1 / 3)[2],
    )
    factor = study(ledger, [seed, 3], level=0.8)[0].equalization.set_index("stratum").factor["shop"]
    yield "400 sales assessed at 80%: a factor within 2% of 1.25", abs(factor / 1.25 - 1) <= 0.02
    towns = set(study(ledger, [seed, 4], power=0.7)[1].query("dimension == 'town'").subgroup)
    yield "A town of 100 sales at the power 0.7: found", "town 00" in towns
    yield "One of the 19 fair towns beside it fails", bool(towns - {"town 00"})


def main(n_trials):
    counts = Counter()
    for seed in range(n_trials):
        with tempfile.TemporaryDirectory() as folder:
            for outcome, happened in trial(avmledger.Ledger(Path(folder, "ledger.duckdb")), seed):
                counts[outcome] += bool(happened)
        print(seed + 1, *counts.values(), file=sys.stderr)
    print(f"| In {n_trials} trials | Times |\n|---|--:|")
    for outcome, count in counts.items():
        print(f"| {outcome} | {count} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
