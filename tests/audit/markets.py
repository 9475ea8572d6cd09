"""Made-up sales for the tests of models and interval methods."""

from fractions import Fraction

import numpy as np

from avmledger.audit.inputs import Properties, Recipe


def properties_from(numbers, codes=None, n_labels=(), **others):
    numbers = np.ascontiguousarray(numbers, dtype=np.float64)
    codes = np.empty((len(numbers), 0)) if codes is None else codes
    return Properties(
        numbers=numbers,
        number_names=tuple(f"x{column}" for column in range(numbers.shape[1])),
        codes=np.array(codes, dtype=np.int32).reshape(len(numbers), len(n_labels)),
        category_names=tuple(f"c{column}" for column in range(len(n_labels))),
        category_labels=tuple(tuple(f"{code:04}" for code in range(n)) for n in n_labels),
        **others,
    )


def market(n_sales=300, n_districts=6, seed=0, gaps=True, **others):
    """Floor area, age, two coordinates and a district. Old homes' prices are noisier."""
    generator = np.random.default_rng(seed)
    area = generator.lognormal(5, 0.35, n_sales)
    age, east, north = generator.uniform(0, 1, (3, n_sales))
    district = generator.integers(n_districts, size=n_sales)
    log_price = (
        9
        + 0.7 * np.log(area)
        - 0.2 * age
        + 0.2 * np.sin(7 * east) * np.cos(7 * north)
        + generator.normal(0, 0.1, n_districts)[district]
        + generator.normal(0, 0.02 + 0.15 * age**2)
    )
    numbers = np.column_stack([area, 100 * age, east, north])
    if gaps:
        numbers[generator.random(n_sales) < 0.03, 1] = np.nan
        district[generator.random(n_sales) < 0.03] = -1
    return properties_from(numbers, district, [n_districts], **others), np.exp(log_price)


def recipe(model="ols", method="absolute", level="0.9", **others):
    return Recipe(model=model, method=method, level=Fraction(level), **others)


def covered(intervals, price):
    sold_for = price[intervals.rows]
    return (intervals.lower <= sold_for) & (sold_for <= intervals.upper)
