"""How often a fitted run's verdict errs, by seeded simulation through the whole product.

python benchmarks/verdicts.py [AUDITS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, stats

import avmledger
from avmledger.arrays import DAY

LEVEL = 0.9
AUDITS_IN_A_LEDGER = 25


def market(n_sales, seed):
    """Features, and what each property is worth. Least squares is the right model for it."""
    generator = np.random.default_rng([seed, n_sales])
    sales = pd.DataFrame(
        {
            "sold": np.datetime64("2022-01-01") + generator.integers(0, 365, n_sales) * DAY,
            "district": generator.permutation(
                np.array(list("ABCDEFGHIJ"))[np.arange(n_sales) % 10]
            ),
            "area": generator.uniform(60, 260, n_sales),
            "built": generator.uniform(1900, 2020, n_sales),
            "lot": generator.uniform(200, 1200, n_sales),
            "distance": generator.uniform(0, 20, n_sales),
        }
    )
    worth = 300_000 + 900 * sales.area + 400 * (sales.built - 1900) + 50 * sales.lot
    return sales, worth, generator.normal(0, 30_000, n_sales)


def noise_multiple(share, coverage):
    """How much noisier a share of the sales must be for the common interval to cover this much."""
    reach = stats.norm.ppf((1 + (LEVEL - share * coverage) / (1 - share)) / 2)
    return optimize.brentq(lambda m: 2 * stats.norm.cdf(reach / m) - 1 - coverage, 1, 10)


def sound(n_sales, seed):
    sales, worth, noise = market(n_sales, seed)
    return sales.assign(price=worth + noise)


def weak_tenth(n_sales, seed):
    sales, worth, noise = market(n_sales, seed)
    noise[sales.district == "C"] *= noise_multiple(0.1, 0.75)
    return sales.assign(price=worth + noise)


def weak_segment(n_sales, seed):
    sales, worth, noise = market(n_sales, seed)
    noise[(sales.built < 1900 + 0.32 * 120) & (sales.area > 210)] *= noise_multiple(0.08, 0.65)
    return sales.assign(price=worth + noise)


# Each market, and the failing findings that count for it. A segment must name both features.
COUNTED = {
    sound: "true",
    weak_tenth: "subgroup = 'C'",
    weak_segment: "subgroup like '%built up to%' and subgroup like '%area over%'",
}


def count(make, n_sales, n_splits, n_audits):
    """The number of audits that have such a finding."""
    options = {"target": "price", "date": "sold", "group": "district", "level": LEVEL, "jobs": 1}
    total = 0
    for first in range(0, n_audits, AUDITS_IN_A_LEDGER):
        with tempfile.TemporaryDirectory() as folder:
            ledger = avmledger.Ledger(Path(folder, "trial.duckdb"))
            for seed in range(first, min(first + AUDITS_IN_A_LEDGER, n_audits)):
                ledger.run(make(n_sales, seed), splits=n_splits, **options)
            total += ledger.sql(
                "select count(distinct run_id) as n from findings where verdict = 'fails' "
                f"and topic in ('coverage', 'bounds', 'width') and {COUNTED[make]}"
            ).n.item()
    return total


def main(n_audits=400):
    tenth = "A tenth covered at 75% fails"
    segment = "A two-feature segment, 8% covered at 65%, is found"
    cases = [(tenth, weak_tenth, 2000, s, n_audits // 2) for s in (10, 100)]
    cases += [(segment, weak_segment, 5000, s, n_audits // 4) for s in (10, 100)]
    cases += [
        ("A sound model fails", sound, n, s, n_audits if n * s < 10_000 else n_audits // 4)
        for n in (414, 5000)
        for s in (1, 10, 100)
    ]
    print("| Outcome | Sales | Splits | Audits | Rate |\n|---|--:|--:|--:|--:|")
    for label, make, n_sales, n_splits, n in cases:
        total = count(make, n_sales, n_splits, n)
        cells = [label, f"{n_sales:,}", n_splits, f"{total} of {n}", f"{total / n:.1%}"]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
