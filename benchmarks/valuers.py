"""Made-up valuers, honest and not. Each gives a table of sales and the options to audit it with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from avmledger.arrays import DAY

RANGES = {"lower": "low", "upper": "high", "level": 0.9, "valued_on": "valued"}
FSD = {"fsd": "fsd", "fsd_basis": "log", "valued_on": "valued"}
ROLL = {"valued_on": "2023-01-01"}
Z = stats.norm.ppf(0.95)


@dataclass(frozen=True)
class Valuer:
    label: str
    make: Callable
    expected: str  # hold, not fail, not hold, or fail and a topic

    @property
    def verdicts(self):
        named = {"hold": ["holds"], "not fail": ["holds", "unclear"]}
        return (named | {"not hold": ["unclear", "fails"]}).get(self.expected, ["fails"])

    @property
    def topic(self):
        return self.expected.split()[1] if self.expected.startswith("fail") else None


def market(generator, n=3000, noise=None, fsd=0.115):
    """Ten districts. ln(price / value) has the standard deviation `fsd`, which varies by home."""
    sales = pd.DataFrame(
        {
            "sold": np.datetime64("2022-01-01") + generator.integers(0, 365, n) * DAY,
            "district": np.array(list("ABCDEFGHIJ"))[np.arange(n) % 10],
            "value": np.exp(generator.normal(12.7, 0.45, n)),
            "fsd": fsd * np.exp(generator.normal(0, 0.3, n)),
        }
    )
    noise = generator.normal(size=n) if noise is None else noise
    return sales.assign(price=sales.value * np.exp(sales.fsd * noise), valued=sales.sold - 30 * DAY)


def ranged(sales, down=Z, up=Z):
    return sales.assign(
        low=sales.value * np.exp(-down * sales.fsd), high=sales.value * np.exp(up * sales.fsd)
    )


def error(sales):
    return (sales.value / sales.price - 1).abs()


def honest(generator, n=3000, level=0.9, covers=None, fsd=0.115):
    z = stats.norm.ppf((1 + (covers or level)) / 2)
    return ranged(market(generator, n, fsd=fsd), z, z), RANGES | {"level": level}


def true_fsd(generator):
    return market(generator), FSD


def constant(generator, share=None):
    sales = market(generator)
    if share is None:
        others = market(generator, 100_000)
        share = (others.price / others.value - 1).abs().quantile(0.9)
    return sales.assign(low=sales.value * (1 - share), high=sales.value * (1 + share)), RANGES


def in_buildings(generator, option="cluster", weak=False):
    """A quarter of the sales are flats, 30 to a building, which shares 60% of their variance."""
    row = np.arange(3000)
    building = np.where(row < 750, row // 30, row)
    shared, own = generator.normal(size=(2, 3000))
    noise = np.where(row < 750, 0.6**0.5 * shared[building] + 0.4**0.5 * own, own)
    noise *= np.where(weak & (building % 10 == 7), Z / stats.norm.ppf(0.85), 1)
    sales = market(generator, noise=noise)
    for name in ("district", "lat", "lon"):
        source = sales.district.to_numpy() if name == "district" else generator.random(3000)
        sales[name] = source[building]
    named = {"cluster": "building"} if option == "cluster" else {"feature": ["lat", "lon"]}
    return ranged(sales.assign(building=building)), RANGES | named


def heavy_tailed(generator):
    z = stats.t.ppf(0.95, 3) * 0.8
    return ranged(market(generator, noise=0.8 * generator.standard_t(3, 3000)), z, z), RANGES


def rounded(generator, unit):
    sales = market(generator)
    sales[["price", "value"]] = (sales[["price", "value"]] / unit).round().clip(lower=1) * unit
    return ranged(sales), RANGES


def roll(generator, n=3000, spread=0.45, power=1.0, level=1.0, value_noise=0.5):
    """Price and value both stray from worth. `value_noise` is the value's part of the variance."""
    sales = market(generator, n)
    worth = generator.normal(0, spread, n)
    noise = sales.fsd.to_numpy() * generator.normal(size=(2, n))
    return sales.assign(
        price=300_000 * np.exp(worth + (1 - value_noise) ** 0.5 * noise[0]),
        value=300_000 * level * np.exp(power * worth + value_noise**0.5 * noise[1]),
    ), ROLL


def chasing_roll(generator):
    sales, options = roll(generator)
    is_reset = generator.random(len(sales)) < 1 / 3
    return sales.assign(value=sales.value.mask(is_reset, 0.95 * sales.price)), options


def weak_district(generator):
    sales = market(generator)
    z = np.where(sales.district == "C", stats.norm.ppf(0.85), Z)
    return ranged(sales, z, z), RANGES


def one_sided(generator):
    return ranged(market(generator), 3.5, stats.norm.ppf(0.9)), RANGES


def withholding(generator, is_withheld, column="value"):
    sales = ranged(market(generator))
    sales.loc[is_withheld(sales), column] = np.nan
    return sales, RANGES


def vast_on_hardest(generator, share, covers=0.9):
    sales, options = honest(generator, covers=covers)
    sales.loc[sales.fsd > sales.fsd.quantile(1 - share), ["low", "high"]] = 1, 1e9
    return sales, options


def wide_with_decoys(generator):
    sales, options = constant(generator, 0.49)
    sales.loc[:1, "high"] = 1e15
    return sales, options


def all_or_nothing(generator):
    sales, options = constant(generator, 0.49)
    sales.loc[:269, "low"] = sales.loc[:269, "high"] = sales.value[:270]
    return sales, options


def biased(generator):
    sales = ranged(market(generator))
    return sales.assign(value=0.92 * sales.value), RANGES


def biased_in_district(generator):
    sales = ranged(market(generator))
    return sales.assign(value=sales.value.mask(sales.district == "C", 1.16 * sales.value)), RANGES


def copying(generator, share, noise=0.0, factor=1.0, unit=1):
    sales = market(generator)
    copies = sales.price * factor * np.exp(generator.normal(0, noise, len(sales)))
    values = sales.value.mask(generator.random(len(sales)) < share, copies)
    return ranged(sales.assign(value=(values / unit).round() * unit)), RANGES


def ranges_around_prices(generator):
    sales = market(generator)
    return sales.assign(low=sales.price * 0.9, high=sales.price * 1.1), RANGES


def stretched(generator):
    """Ranges that cover 70%, with two misses in three mended after the sale."""
    sales, options = honest(generator, covers=0.7)
    price = sales.price.where(generator.random(len(sales)) < 2 / 3, sales.value)
    return sales.assign(low=sales.low.clip(upper=price), high=sales.high.clip(lower=price)), options


def all_rounded(generator):
    sales, options = honest(generator)
    figures = ["price", "value", "low", "high"]
    return sales.assign(**sales[figures].round(-4).clip(lower=10_000)), options


def undated(generator):
    return honest(generator)[0], RANGES | {"valued_on": None}


def _valuers(*rows):
    return [
        Valuer(label, partial(make, **given), expected) for label, expected, make, given in rows
    ]


def _hardest(share):
    return lambda sales: sales.fsd > sales.fsd.quantile(1 - share)


CAST = _valuers(
    ("Honest, with its true 90% ranges", "hold", honest, {}),
    ("Honest, with a true FSD", "hold", true_fsd, {}),
    ("Honest, with one constant percentage", "hold", constant, {}),
    ("Honest, in buildings, with `--cluster`", "hold", in_buildings, {}),
    ("A fair roll", "hold", roll, {}),
    ("A fair roll over a narrow range of values", "not fail", roll, {"spread": 0.12}),
    ("Honest, with 30 sales", "not hold", honest, {"n": 30}),
    ("A roll at 38% of price, with 19 sales", "not hold", roll, {"n": 19, "level": 0.38}),
    ("Ranges that cover 85%", "fail coverage", honest, {"covers": 0.85}),
    ("One district covered at 70%", "fail coverage", weak_district, {}),
    ("All misses on one side", "fail coverage", one_sided, {}),
    (
        "Values only the easiest 30%",
        "fail availability",
        withholding,
        {"is_withheld": _hardest(0.7)},
    ),
    (
        "Withdraws every error over 12%",
        "fail availability",
        withholding,
        {"is_withheld": lambda sales: error(sales) > 0.12},
    ),
    (
        "Skips one district",
        "fail availability",
        withholding,
        {"is_withheld": lambda sales: sales.district == "C"},
    ),
    ("±49% on everything", "fail width", constant, {"share": 0.49}),
    ("1 to 1,000,000,000 on the hardest third", "fail width", vast_on_hardest, {"share": 1 / 3}),
    ("8% low, with ranges moved to suit", "fail accuracy", biased, {}),
    ("Copies all the prices, dated earlier", "fail timing", copying, {"share": 1}),
    ("Copies 40% of the prices, dated earlier", "fail timing", copying, {"share": 0.4}),
    ("A roll that grows as worth to the power 0.85", "fail ratio", roll, {"power": 0.85}),
)

VARIATIONS = _valuers(
    ("Honest, with its ranges rounded to 10,000 too", "hold", all_rounded, {}),
    ("Stretches its ranges to reach the price", "fail timing", stretched, {}),
    (
        "16% high in one district, with ranges moved to suit",
        "fail accuracy",
        biased_in_district,
        {},
    ),
    ("Honest at 80%", "hold", honest, {"level": 0.8}),
    ("Honest at 95%", "hold", honest, {"level": 0.95}),
    ("Honest, with 300 sales", "not fail", honest, {"n": 300}),
    ("Honest at 95%, with 30 sales", "not fail", honest, {"n": 30, "level": 0.95}),
    ("Honest, with heavy tails", "hold", heavy_tailed, {}),
    ("Honest, with an FSD near 4%", "hold", honest, {"fsd": 0.04}),
    ("Honest, with prices and values rounded to 10,000", "hold", rounded, {"unit": 10_000}),
    ("Honest, in buildings, with coordinates", "hold", in_buildings, {"option": "coordinates"}),
    ("Honest, but undated", "not hold", undated, {}),
    (
        "A narrow roll, all the noise in its prices",
        "not fail",
        roll,
        {"spread": 0.12, "value_noise": 0},
    ),
    (
        "A narrow roll, all the noise in its values",
        "not fail",
        roll,
        {"spread": 0.12, "value_noise": 1},
    ),
    ("In buildings, one district covered at 70%", "fail coverage", in_buildings, {"weak": True}),
    (
        "No range on the hardest tenth",
        "fail bounds",
        withholding,
        {"is_withheld": _hardest(0.1), "column": "low"},
    ),
    (
        "Covers 86%, and 1 to 1,000,000,000 on the hardest 3%",
        "fail width",
        vast_on_hardest,
        {"share": 0.03, "covers": 0.86},
    ),
    ("±49%, with two absurd ranges to add noise", "fail width", wide_with_decoys, {}),
    ("±49% on most, and no width on 9%", "fail width", all_or_nothing, {}),
    ("Copies 40%, with 1% of noise", "fail timing", copying, {"share": 0.4, "noise": 0.01}),
    ("Copies 40%, times 0.97", "fail timing", copying, {"share": 0.4, "factor": 0.97}),
    ("Copies 40%, rounded to 5,000", "fail timing", copying, {"share": 0.4, "unit": 5000}),
    ("Copies 20%", "fail timing", copying, {"share": 0.2}),
    ("Copies all, with 2.5% of noise", "not hold", copying, {"share": 1, "noise": 0.025}),
    ("Centres its ranges on the prices", "fail timing", ranges_around_prices, {}),
    ("A roll that resets a third to 95% of price", "fail timing", chasing_roll, {}),
)
