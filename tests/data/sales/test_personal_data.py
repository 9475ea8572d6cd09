"""What the user did not name is stored only if it is safe."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROLES, made_up_sales

import avmledger
from avmledger.arrays import DAY
from avmledger.data.sales.relation import unrelated
from avmledger.data.sales.usable import RARE, Column

N = 300
USUAL = ("sold", "district", "area", "rooms")
SALES = made_up_sales(N)
DRAW = np.random.default_rng(1)
WEALTH = SALES.price.rank().to_numpy().astype(int) - 1  # From 0, and as related as can be.


def among(labels):
    return DRAW.choice(labels, N)


def by_wealth(labels):
    return np.array(labels)[WEALTH * len(labels) // N]


BIRTHS = pd.Timestamp("1995-01-01") - pd.to_timedelta(WEALTH * 50, "D")
BY_CONTENTS = {
    "names that occur once": [f"Ab{n:c} Cd{n:c}" for n in range(0x430, 0x430 + N)],
    "names that repeat": among([f"Иванов{n:c}" for n in range(0x430, 0x43C)]),
    "agents": by_wealth(["SMITH JOHN", "Mary Ode", "ODE, PAT Q", "Ann Lee"]),
    "Korean names": by_wealth(["김민준", "이서연", "박지호", "한가을"]),
    "e-mail": among(["a@example.org", "b@example.org"]),
    "addresses": by_wealth([f"{n} Elm Street" for n in range(1, 21)]),
    "German addresses": by_wealth([f"Lindenstraße {n}" for n in range(1, 21)]),
    "house numbers": DRAW.integers(1, 90, N),
    "phones as numbers": 4_155_550_000 + 977 * WEALTH,
    "a few phones": among(["555 000 101", "555 000 133", ""]),
    "phones as text": by_wealth(["(415) 555-0101", "+44 20 7946 0321", "555-0143"]),
    "SSN digits": DRAW.integers(1000, 10_000, N),
    "SSN digits with zeros": [f"{n:04}" for n in DRAW.integers(0, 10_000, N)],
    "SSN digits of a few": [7321 + 413 * n if n < 5 else "" for n in range(N)],
    "births": BIRTHS,
    "births as numbers": BIRTHS.strftime("%Y%m%d").astype(int),
    "a counter": np.arange(N),
    "a counter with gaps": np.cumsum(DRAW.integers(1, 9, N)),
    "a counter by price": 1000 + SALES.price.rank(method="first").astype(int),
    "remarks": among(
        ["", "The seller was in a hurry to leave.", "買賣雙方另有約定事項，詳見契約書內容。"]
    ),
}


@pytest.mark.parametrize("kind", BY_CONTENTS)
def test_it_stays_out_under_a_heading_that_says_nothing(save, read, kind):
    frame = SALES.assign(extra=BY_CONTENTS[kind])
    frame.columns = [f"c{n}" for n in range(1, 8)]
    sales = read(save(frame.to_csv(index=False)), target="c6", id=("c1",), date="c2")
    assert (sales.features, set(sales.columns)) == (
        ("c2", "c3", "c4", "c5"),
        {*sales.features, "c6"},
    )


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("borrower_income", SALES.price / 4.1),
        ("Haushaltseinkommen", SALES.price / 4.1),
        ("LoanAmount", (SALES.price * DRAW.uniform(0.5, 0.9, N)).round(-2)),
        ("race", among(["A", "B", "C"])),
        ("ApplicantHispanic", among(["Y", "N"])),
        ("성별", among([1, 2])),
        ("Apt #", among(["1A", "2B"])),
        ("APARTMENT NUMBER", among([1, 2, 3])),
        ("備註", among(["甲", "乙"])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_contents_cannot_show_stays_out_by_its_heading(read, heading, cells):
    assert set(read(SALES.assign(**{heading: cells})).columns) == {*USUAL, "price"}


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("median_income", by_wealth(range(30_000, 90_000, 2500))),
        ("heating", among(["oil", "gas", "oil, solar", "Gas, Solar"])),
        ("c7", among(["1990-1999", "2000-2009"])),
        ("c7", by_wealth([f"Quarter {n}" for n in range(20)])),
        ("c7", 500 + WEALTH // 2 * among([-1, 1])),
        ("year_built", DRAW.integers(1900, 2020, N)),
        ("zip", among(range(98100, 98120))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_real_features_stay_in(read, heading, cells):
    assert read(SALES.assign(**{heading: cells})).features == (*USUAL, heading)


def test_a_small_effect_shows_once_the_large_ones_are_taken_out(read):
    age = np.random.default_rng(2).integers(0, 90, N)
    frame = SALES.assign(c7=age, price=3000 * SALES.area - 150 * age + DRAW.normal(0, 5000, N))
    assert stats.spearmanr(frame.c7, frame.price).pvalue > 0.05
    assert "c7" in read(frame).features


def test_a_property_that_sells_often_counts_once(read):
    frame = pd.concat([SALES[:40]] * 8).assign(
        sold=np.datetime64("2022-01-01") + np.arange(320) * DAY
    )
    frame = frame.assign(c7="Own " + frame.parcel, c8=np.tile(DRAW.integers(1000, 9999, 40), 8))
    assert read(frame).features == USUAL


def test_a_column_that_the_sample_misses_is_still_judged(read):
    frame = made_up_sales(20_001).assign(c7=np.nan, owner_age=np.nan)
    frame.loc[[1, 2], ["c7", "owner_age"]] = [[4_155_550_101, 18], [4_155_550_133, 19]]
    assert read(frame).features == USUAL


def test_noise_seldom_passes_for_a_relation():
    draw = np.random.default_rng(3)
    columns = [Column(f"c{n}", "number", draw.normal(size=120)) for n in range(1000)]
    names, price = {column.name for column in columns}, draw.lognormal(size=120)
    assert len(names - unrelated(columns, names, price, np.arange(120))) <= 2


def all_text(ledger):
    with duckdb.connect(ledger.file.path, read_only=True) as client:
        tables = [
            name for (name,) in client.sql("select table_name from duckdb_tables()").fetchall()
        ]
        return "".join(str(client.sql(f'from "{name}"').fetchall()) for name in tables)


def test_rare_labels_reach_no_table_through_any_command(ledger):
    heating = ["gas", "oil"] * 148 + [f"Secret {n}" for n in range(4)]
    sales = SALES.assign(heating=heating, c8=[f"Secret {n}" for n in range(N)])
    ledger.run(sales, splits=2, **ROLES)
    avmledger.compare(
        sales,
        ledger=ledger,
        model=["ols", "knn"],
        grid={"knn": {"n_neighbors": [3]}},
        jobs=1,
        **ROLES,
    )
    twins = sales.iloc[[0, 0, 0]].assign(parcel=[*"abc"], heating=["Secret 1", "Secret 9", "gas"])
    valued = ledger.value(twins, run=1, date="2023-01-01")
    assert valued.valuation[0] == valued.valuation[1] != valued.valuation[2]
    assert ["heating" in str(names) for names in valued.outside_training] == [True, True, False]
    assert "Secret" not in all_text(ledger)
    assert RARE in all_text(ledger)
    assert ledger.verify(replay=True).problems == []
    # A group is named, so its labels are stored, and the comparison's sales are still the same.
    ledger.run(sales, tuned=1, group="heating", splits=1, jobs=1, **ROLES)
    assert "Secret 3" in all_text(ledger)
