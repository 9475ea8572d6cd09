"""How often coverage verdicts err, by seeded simulation through the whole product.

python benchmarks/verdicts.py [AUDITS]
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, stats

import avmledger

LEVEL = 0.9


def market(n_sales, seed):
    """Features, and what each property is worth. Least squares is the right model for it."""
    generator = np.random.default_rng([seed, n_sales])
    sales = pd.DataFrame(
        {
            "sold": np.datetime64("2022-01-01") + generator.integers(0, 365, n_sales),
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


def failures(ledger, sales, price, n_splits):
    options = {"target": "price", "date": "sold", "group": "district", "jobs": 1}
    ledger.run(sales.assign(price=price), splits=n_splits, level=LEVEL, **options)
    return ledger.sql("select * from coverage_tests where verdict = 'fails'")


def is_accused(ledger, n_sales, n_splits, seed):
    sales, worth, noise = market(n_sales, seed)
    return not failures(ledger, sales, worth + noise, n_splits).empty


def weak_tenth_fails(ledger, n_sales, n_splits, seed):
    sales, worth, noise = market(n_sales, seed)
    noise[sales.district == "C"] *= noise_multiple(0.1, 0.75)
    return "C" in set(failures(ledger, sales, worth + noise, n_splits).subgroup)


def segment_is_found(ledger, n_sales, n_splits, seed):
    """Found means that a failing segment names both features."""
    sales, worth, noise = market(n_sales, seed)
    noise[(sales.built < 1900 + 0.32 * 120) & (sales.area > 210)] *= noise_multiple(0.08, 0.65)
    failing = failures(ledger, sales, worth + noise, n_splits).query("kind == 'segment'")
    return any("built up to" in text and "area over" in text for text in failing.subgroup)


def count(trial, n_sales, n_splits, n_audits, folder):
    total = 0
    for seed in range(n_audits):
        ledger = avmledger.Ledger(Path(folder, "trial.duckdb"))
        total += trial(ledger, n_sales, n_splits, seed)
        ledger.file.path.unlink()
    return total


def row(case):
    label, trial, n_sales, n_splits, n_audits = case
    with tempfile.TemporaryDirectory() as folder:
        total = count(trial, n_sales, n_splits, n_audits, folder)
    return (
        f"| {label} | {n_sales:,} | {n_splits} | {total} of {n_audits} | {total / n_audits:.1%} |"
    )


def main(n_audits=400):
    sound = "A sound model has any failing coverage finding"
    tenth = "A tenth covered at 75% fails"
    segment = "A two-feature segment, 8% covered at 65%, is found"
    cases = [(sound, is_accused, n, s, n_audits) for n in (414, 5000) for s in (1, 10, 100)]
    cases += [(tenth, weak_tenth_fails, 2000, s, n_audits // 2) for s in (10, 100)]
    cases += [(segment, segment_is_found, 5000, s, n_audits // 4) for s in (10, 100)]
    print("| Outcome | Sales | Splits | Audits | Rate |\n|---|--:|--:|--:|--:|")
    with ProcessPoolExecutor() as pool:
        for line in pool.map(row, cases):
            print(line, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
