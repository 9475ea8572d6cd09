"""`settle`: which interval a sale meets, and that it counts once."""

from datetime import date, timedelta

import pandas as pd
import pytest
from support import ROLES, made_up_sales

from avmledger import InputError


def issue(ledger, *dated, **options):
    homes = pd.DataFrame(dated, columns=["parcel", "day"])
    return ledger.value(homes.assign(district="North", area=120, rooms=4), date="day", **options)


def sales(*rows):
    return pd.DataFrame(rows, columns=["parcel", "sold", "price"])


def test_each_sale_meets_the_latest_interval_on_or_before_it(audited):
    issue(
        audited,
        *[("a", day) for day in ("2023-01-01", "2023-03-01", "2023-03-02")],
        *[(parcel, "2023-01-01") for parcel in ("oldest", "stale", "resold")],
        ("early", "2023-06-01"),
    )
    settled = audited.settle(
        sales(
            ("a", "2023-03-01", 400_000),
            ("oldest", "2023-04-11", 900_000),
            ("stale", "2023-04-12", 400_000),
            ("resold", "2023-03-01", 400_000),
            ("resold", "2023-02-01", 410_000),
            ("early", "2023-05-31", 400_000),
            ("stranger", "2023-02-01", 400_000),
            ("unsure", "2023-02-01", 400_000),
            ("unsure", "2023-02-01", 500_000),
            ("undated", None, 400_000),
        ),
        max_age=100,
    )
    assert settled["outcome"].tolist() == [
        *("scored", "scored", "too old", "already settled", "scored"),
        *("dated after sale", "no interval"),
    ]
    left_out = [row["reason"] for row in settled.attrs["excluded"]]
    assert left_out == ["two prices for one sale", "two prices for one sale", "no date"]
    later = audited.settle(sales(("resold", "2023-04-01", 420_000)))
    assert later["outcome"].tolist() == ["already settled"]
    scored = audited.sql(
        "select property_id, valued_on::varchar, price, covered from valuations "
        "where price is not null order by 1"
    )
    assert scored.values.tolist() == [
        ["a", "2023-03-01", 400_000, True],
        ["oldest", "2023-01-01", 900_000, False],
        ["resold", "2023-01-01", 410_000, True],
    ]
    assert audited.verify().problems == []


def test_a_price_on_a_bound_is_covered(audited):
    bounds = issue(audited, ("a", "2023-01-01"), ("b", "2023-01-01")).iloc[0]
    on_bounds = sales(
        ("a", "2023-02-01", bounds.lower_bound), ("b", "2023-02-01", bounds.upper_bound)
    )
    assert audited.settle(on_bounds)["covered"].tolist() == [True, True]


def test_repeated_and_overlapping_files_add_only_new_sales(audited, later_sales):
    new = later_sales(60)
    audited.value(new, date="2023-01-01")
    first, again = audited.settle(new[:40]), audited.settle(new[:40])
    assert (len(again), again.attrs["checkpoint"]) == (0, first.attrs["checkpoint"])
    assert len(audited.settle(new[20:])) == 20
    assert audited.monitor().summary["n_scored"] == 60


def test_a_changed_price_needs_a_reason_and_both_versions_stay(audited):
    issue(audited, ("a", "2023-01-01"), ("b", "2023-01-01"))
    mistyped = sales(("a", "2023-02-01", 4_000_000))
    right = sales(("a", "2023-02-01", 400_000), ("b", "2023-02-01", 400_000))
    audited.settle(mistyped)
    assert audited.monitor().coverage == 0
    with pytest.raises(InputError, match=r"400,000, but 4,000,000 is recorded.*--correct"):
        audited.settle(right)
    with pytest.raises(InputError, match="reason"):
        audited.settle(right, correct=" ")
    assert audited.settle(right, correct="a zero too many")["is_correction"].tolist() == [1, 0]
    assert len(audited.settle(mistyped)) == len(audited.settle(right, correct="again")) == 0
    versions = audited.explain("a")["settlements"]
    assert [(v["price"], v["is_current"], v["corrects"], v["reason"]) for v in versions] == [
        (4_000_000, False, None, None),
        (400_000, True, 1, "a zero too many"),
    ]
    monitor = audited.monitor()
    assert (monitor.coverage, monitor.summary["n_scored"]) == (1, 2)
    assert audited.verify().problems == []


def test_a_price_that_the_ledger_already_held_scores_nothing(audited):
    own = made_up_sales(800)[:50]
    audited.value(own, date="2022-01-01")
    assert audited.settle(own).attrs["outcomes"] == {"price known": 50}

    sale = sales(("a", "2023-02-01", 400_000))
    audited.settle(sale)
    assert issue(audited, ("a", "2023-01-01")).attrs["n_after_settlement"] == 1
    audited.settle(sale)
    audited.settle(sale.assign(price=401_000), correct="a second try")
    assert audited.monitor().summary["n_scored"] == 0
    assert audited.verify().problems == []


def test_only_the_time_of_recording_shows_that_an_interval_came_first(audited, clock):
    clock("2023-02-01")
    issue(audited, ("back-dated", "2023-01-01"), ("blind", "2023-02-01"))
    with pytest.raises(InputError, match=r"1 sale dated after today.* on row 1"):
        audited.settle(sales(("blind", str(date.today() + timedelta(1)), 4e5)))
    clock("2023-02-02")
    settled = audited.settle(sales(("back-dated", "2023-02-01", 4e5), ("blind", "2023-02-02", 4e5)))
    assert settled["sealed_before_sale"].tolist() == [False, True]
    assert audited.monitor().summary["n_sealed_before_sale"] == 1


def test_ids_that_lost_their_zeros_still_match(audited):
    own = made_up_sales(800).iloc[0]
    issue(audited, *[(parcel, "2022-01-01") for parcel in ("0900", "01000", "001000", "1")])
    with pytest.raises(InputError, match="differ only in leading zeros"):
        audited.settle(sales((1000, "2022-06-01", 4e5)))
    settled = audited.settle(sales((900, "2022-06-01", 4e5), (1, own["sold"], own["price"])))
    assert settled[["property_id", "outcome"]].values.tolist() == [
        ["0900", "scored"],
        ["1", "price known"],
    ]
    assert audited.verify().problems == []


def test_one_file_settles_every_run_that_valued_its_properties(audited):
    with pytest.raises(InputError, match="issued no intervals"):
        audited.settle(sales(("a", "2023-02-01", 4e5)))
    audited.run(made_up_sales(), **ROLES, method="log", splits=1)
    issue(audited, ("a", "2023-01-01"), ("b", "2023-01-01"), run=1)
    assert audited.monitor().run_id == 1
    issue(audited, ("a", "2023-01-01"), run=2)
    settled = audited.settle(sales(("a", "2023-02-01", 4e5), ("b", "2023-02-01", 4e5)))
    assert settled["outcome"].tolist() == ["scored", "no interval"]
    assert settled.attrs["other_runs"] == [{"run_id": 1, "n_scored": 2}]
    assert audited.verify().problems == []
