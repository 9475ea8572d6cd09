"""Three made-up vendors, each at its best in some of 20 counties."""

import numpy as np
import pandas as pd

from avmledger.arrays import DAY

NAMES = ["a", "b", "c"]
N_COUNTIES = 20
HIT_RATE = 0.9
AUDIT = {"target": "price", "id": "parcel", "date": "sold", "group": "county"}
AUDIT |= {
    "valued_on": "2025-01-01",
    "profile": "lender",
    "splits": 1,
    "regime": "random",
    "jobs": 1,
}


def strengths(seed, spread=0.2):
    """Each vendor's typical error in each county. With no spread, the vendors are equal."""
    return 0.11 * np.exp(np.random.default_rng([seed, 0]).normal(0, spread, (3, N_COUNTIES)))


def quarter(errors, n_sales=6000, seed=0, number=1, names=NAMES):
    """Counties differ in size and homes in difficulty, and part of each error is the price's."""
    generator = np.random.default_rng([seed, number])
    sizes = 1 / np.arange(3, 3 + N_COUNTIES)
    county = generator.choice(N_COUNTIES, n_sales, p=sizes / sizes.sum())
    worth = generator.lognormal(12.7, 0.45, n_sales)
    difficulty = generator.lognormal(0, 0.3, n_sales)
    start = np.datetime64("2025-01-02") + 91 * number * DAY
    sales = {
        "parcel": np.char.mod("%08d", 1_000_000 * number + np.arange(n_sales)),
        "sold": start + generator.integers(0, 90, n_sales) * DAY,
        "county": np.char.mod("County %02d", county),
        "price": (worth * np.exp(generator.normal(0, 0.05 * difficulty))).round(-2),
        "difficulty": difficulty,
    }
    for name, typical in zip(names, errors, strict=True):
        value = (worth * np.exp(generator.normal(0, typical[county] * difficulty))).round()
        sales[name] = np.where(generator.random(n_sales) < HIT_RATE, value, np.nan)
    return pd.DataFrame(sales)
