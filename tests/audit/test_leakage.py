import numpy as np
import pytest

from avmledger.audit.inputs import Properties
from avmledger.audit.leakage import find_giveaway


def market(n=500, seed=0):
    rng = np.random.default_rng(seed)
    area = rng.lognormal(7.4, 0.4, n).round()
    price = 200 * area * rng.lognormal(0, 0.25, n)
    return price, {"area": area, "age": rng.uniform(0, 90, n), "flat": np.ones(n)}


def giveaway(price, columns, **options):
    properties = Properties(
        numbers=np.column_stack(list(columns.values())),
        number_names=tuple(columns),
        codes=np.empty((len(price), 0), np.int32),
        category_names=(),
        category_labels=(),
    )
    return find_giveaway(properties, price, **options)


def test_honest_features_pass():
    price, columns = market()
    assert giveaway(price, columns | {"area_m2": columns["area"] / 10.76}) is None


@pytest.mark.parametrize("form", [lambda price: 1.03 * price, lambda price: np.log(price) - 13])
def test_a_copy_of_the_price_is_found(form):
    price, columns = market()
    assert giveaway(price, columns | {"x": form(price)}) == (("x",), pytest.approx(1))


@pytest.mark.parametrize("name", ["price_per_sqft", "x"])
def test_a_pair_names_the_quotient_first(name):
    price, columns = market(50_000)
    quotient = (price / columns["area"]).round(2)
    quotient[::5], quotient[1::50] = np.nan, 0
    assert giveaway(price, columns | {name: quotient})[0] == (name, "area")


@pytest.mark.parametrize(("area_decimals", "decimals"), [(2, 0), (0, 0), (0, 2), (1, 20)])
@pytest.mark.parametrize("spread", [0.1, 0.9])
def test_the_quotient_is_known_by_its_rounding(area_decimals, decimals, spread):
    rng = np.random.default_rng(0)
    area = rng.lognormal(4.5, 0.4, 300).round(area_decimals)
    price = (120_000 * area * rng.lognormal(0, spread, 300)).round(-4)
    columns = {"c1": area, "c2": (price / area * 3.3058).round(decimals)}
    assert giveaway(price, columns)[0] == ("c2", "c1")


def test_r_squared_is_that_of_least_squares_on_the_rows_with_both():
    price, columns = market()
    quotient = price / columns["area"] * np.random.default_rng(1).lognormal(0, 0.03, 500)
    quotient[:100] = np.nan
    design = np.column_stack([np.ones(500), np.log(quotient), np.log(columns["area"])])[100:]
    target = np.log(price[100:])
    [residual] = np.linalg.lstsq(design, target)[1]
    expected = 1 - residual / (400 * target.var())
    assert giveaway(price, columns | {"ppsf": quotient})[1] == pytest.approx(expected)


def test_only_naming_the_culprit_allows_it():
    price, columns = market()
    columns |= {"ppsf": price / columns["area"], "adjusted": price * 1.1}
    assert giveaway(price, columns, allowed={"area"})[0] == ("adjusted",)
    assert giveaway(price, columns, allowed={"adjusted", "area"})[0] == ("ppsf", "area")
    assert giveaway(price, columns, allowed={"adjusted", "ppsf"}) is None


@pytest.mark.parametrize("n", [1, 3, 8, 20, 40])
def test_few_sales_and_many_features_raise_no_alarm(n):
    price, _ = market(n)
    noise = np.random.default_rng(2).lognormal(size=(80, n))
    assert giveaway(price, {f"x{i}": values for i, values in enumerate(noise)}) is None


def test_a_mostly_missing_column_raises_no_alarm():
    price, columns = market()
    rare = np.where(np.arange(500) < 30, price, np.nan)
    assert giveaway(price, columns | {"rare": rare, "empty": np.full(500, np.nan)}) is None
