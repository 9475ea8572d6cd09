"""How much of the possible gain a cascade keeps, and how often equal vendors are told apart.

python benchmarks/choosing.py gain [TRIALS]
python benchmarks/choosing.py equal [TRIALS]
"""

import json
import sys
import tempfile
from itertools import permutations
from pathlib import Path

import numpy as np
from vendors import AUDIT, N_COUNTIES, NAMES, quarter, strengths

import avmledger
from avmledger.ledger.queries import query_text

TIERS = [250_000, 500_000]


def ppe10(sales, orders):
    """Each sale takes the first value in its own order."""
    values = np.take_along_axis(sales[NAMES].to_numpy(), orders, axis=1)
    first = values[np.arange(len(values)), np.isnan(values).argmin(axis=1)]
    return np.mean(np.abs(first / sales.price - 1)[~np.isnan(first)] <= 0.1)


def sealed_orders(cascade, sales, tiers):
    table = cascade.ranks[cascade.ranks.cell_no > 0]
    counties = [json.loads(area)[0] for area in table.area.unique()]
    orders = (table.run_id - 1).to_numpy().reshape(len(counties), len(tiers) + 1, -1)
    tier = np.searchsorted(tiers, sales[NAMES].median(axis=1))
    return orders[np.searchsorted(counties, sales.county), tier]


def gain_trial(ledger, seed, spread):
    """The next quarter is ten times the size, so that its own luck matters little."""
    errors = strengths(seed, spread)
    ledger.run_all(quarter(errors, seed=seed), valuation=NAMES, **AUDIT)
    later = quarter(errors, 60_000, seed, number=2)
    county = later.county.str[-2:].astype(int)
    one_order = max(ppe10(later, np.tile(o, (len(later), 1))) for o in permutations(range(3)))
    found = [ppe10(later, errors.argsort(axis=0).T[county]) - one_order]
    for tiers in ([], TIERS):
        cascade = ledger.cascade(by="county", tiers=tiers)
        found += [ppe10(later, sealed_orders(cascade, later, tiers)) - one_order]
    return [*found, cascade.gain["gain"]]


def differs(ledger, run_ids):
    """What `diff` says, without the time that its list of failures takes."""
    asked = {"run_ids": run_ids, "regime": None, "may_pair": True, "by_group": True}
    return ledger.sql(query_text("diff/differences", **asked)).is_significant.any()


def equal_trial(ledger, seed):
    errors = np.full((3, N_COUNTIES), 0.11)
    ledger.run_all(quarter(errors, seed=seed), valuation=NAMES, **AUDIT)
    gained = ledger.cascade(by="county", tiers=TIERS).gain["is_significant"]
    ledger.run(quarter(errors, seed=seed, number=2), valuation="a", **AUDIT)
    return [gained, *(differs(ledger, [1, other]) for other in (2, 4))]


def trials(trial, n_trials, *more):
    for seed in range(n_trials):
        with tempfile.TemporaryDirectory() as folder:
            yield trial(avmledger.Ledger(Path(folder, "trial.duckdb")), seed, *more)


def gain(n_trials=30):
    for spread in (0.2, 0.1):
        best, *kept, quoted = np.mean(list(trials(gain_trial, n_trials, spread)), axis=0)
        print(
            f"Spread {spread}, {n_trials} trials: the best gain is {100 * best:.2f} points. "
            f"By county keeps {kept[0] / best:.1%}. With tiers too it keeps {kept[1] / best:.1%}, "
            f"or {100 * kept[1]:.2f} points, and quotes {100 * quoted:.2f}.",
            flush=True,
        )


def equal(n_trials=300):
    gained, paired, apart = np.sum(list(trials(equal_trial, n_trials)), axis=0)
    print(
        f"Equal vendors, {n_trials} trials: a gain is claimed in {gained}, a difference between "
        f"vendors in {paired}, and one between quarters in {apart}."
    )


if __name__ == "__main__":
    {"gain": gain, "equal": equal}[sys.argv[1]](*map(int, sys.argv[2:]))
