"""`value`: what is issued, by which model, and what is recorded with it."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from ledger.samples import unpack_released
from sklearn.linear_model import Ridge
from support import ROLES, made_up_sales, vendor_sales

from avmledger import InputError

DAY = "2023-01-01"


def unsold(sales):
    return sales.drop(columns=["price", "sold"])


def test_intervals_equal_a_plain_fit_on_the_earlier_sales_with_the_date_held(audited, later_sales):
    past, new = made_up_sales(800).sort_values("sold", kind="stable"), later_sales()

    def design(sales):
        days = sales["sold"].to_numpy().astype("datetime64[D]").astype(float)
        return np.column_stack([days, sales[["area", "rooms"]], pd.get_dummies(sales["district"])])

    weights = np.linalg.lstsq(design(past[:600]), past["price"][:600])[0]
    q = np.sort(np.abs(past["price"][600:] - design(past[600:]) @ weights))[180]
    expected = design(new.assign(sold=past["sold"].max())) @ weights
    # The second time, the recorded coefficients do the valuing.
    for day in (DAY, "2030-06-01"):
        issued = audited.value(unsold(new), date=day)
        np.testing.assert_allclose(issued["valuation"], expected, rtol=1e-8)
        np.testing.assert_allclose(issued["upper_bound"], expected + q, rtol=1e-8)
    live = audited.sql("select n_train, n_calibration, n_test from splits where regime = 'live'")
    assert live.values.tolist() == [[600, 200, 0]]
    assert audited.verify(replay=True).problems == []


def test_the_date_is_today_even_if_the_file_has_a_sale_date_and_an_old_run_fails(
    audited, later_sales
):
    audited.value(later_sales(), date="sold")
    live = "select verdict from topic_verdicts where topic = 'live'"
    assert audited.sql(live).verdict.item() == "unclear"
    issued = audited.value(later_sales())
    assert set(issued["valued_on"].dt.date) == {date.today()}
    assert [finding["statistic"] for finding in issued.attrs["findings"]] == ["run_age_months"]
    assert audited.sql(live).verdict.item() == "fails"


def test_the_same_properties_twice_add_nothing_and_a_changed_one_supersedes(audited, later_sales):
    new = unsold(later_sales(10))
    first, again = audited.value(new, date=DAY), audited.value(new, date=DAY)
    assert (again.attrs["n_new"], again.attrs["checkpoint"]) == (0, first.attrs["checkpoint"])
    pd.testing.assert_frame_equal(first, again)
    extended = new.assign(area=new["area"] + 20 * (new.index == 0))
    assert audited.value(extended, date=DAY).attrs["n_new"] == 1
    assert audited.value(new, date=DAY).attrs["n_new"] == 1


def test_novel_properties_are_flagged_and_unnamed_columns_are_not_kept(audited, later_sales):
    new = unsold(later_sales(6)).assign(area=120.0, owner="A. Secret")
    new.loc[0, "area"], new.loc[1, "area"] = 900, np.nan
    new.loc[2, ["district", "rooms"]] = "Moon", 40
    new.loc[3, "parcel"] = None
    issued = audited.value(new, date=DAY)
    flags = issued["outside_training"].fillna("").tolist()
    assert flags == ["area", "area", "district, rooms", "", ""]
    assert [row["reason"] for row in issued.attrs["excluded"]] == ["no id"]
    columns = audited.explain(new["parcel"][2])["valuations"][0]["columns"]
    held = made_up_sales(800)["sold"].max().date()
    assert columns == {"sold": held, "district": "Moon", "area": 120, "rooms": 40}
    assert b"Secret" not in audited.file.path.read_bytes()


def test_labels_are_matched_by_name_whichever_of_them_the_file_has(audited, later_sales):
    new = unsold(later_sales())
    everywhere = audited.value(new, date=DAY)
    is_north = new["district"] == "North"
    north = audited.value(new[is_north], date="2023-01-02")
    np.testing.assert_allclose(north["valuation"], everywhere["valuation"][is_north])


@pytest.mark.parametrize(
    "recipe",
    [
        {"method": "log", "calibrate_by": "value_band"},
        {"method": "cv-plus"},
        {"method": "adaptive"},
        {"model": "tree", "method": "cqr", "calibrate_by": "district"},
    ],
    ids=lambda recipe: recipe["method"],
)
def test_each_kind_of_method_values_settles_recalibrates_and_verifies(ledger, later_sales, recipe):
    ledger.run(made_up_sales(400), **ROLES, splits=1, regime="random", **recipe)
    january, february = later_sales(200), later_sales(200, 2, "2023-02-02")
    ledger.value(unsold(january), date=DAY)
    assert 0.8 < ledger.settle(january)["covered"].mean() < 0.99
    ledger.value(unsold(february), date="2023-02-01", recalibrate=True)
    assert 0.8 < ledger.settle(february)["covered"].mean() < 0.99
    assert ledger.verify(replay=True).problems == []


def test_a_calibration_group_that_was_never_seen_is_unbounded_and_no_evidence(ledger, later_sales):
    ledger.run(made_up_sales(400), **ROLES, splits=1, calibrate_by="district")
    new = later_sales(10)
    new.loc[0, "district"] = "Moon"
    issued = ledger.value(unsold(new), date=DAY)
    assert np.isinf(issued["upper_bound"]).tolist() == [True] + [False] * 9
    ledger.settle(new)
    monitor = ledger.monitor()
    assert (monitor.summary["n_unbounded"], monitor.months["n_sales"].sum()) == (1, 9)
    assert ledger.verify().problems == []


def test_an_own_model_must_be_named_again_and_must_still_fit_the_same(ledger, later_sales):
    ledger.run(made_up_sales(), **ROLES, splits=1, model=Ridge(1))
    new = unsold(later_sales())
    with pytest.raises(InputError, match="name it with --model"):
        ledger.value(new)
    assert len(ledger.value(new, model=Ridge(1))) == len(new)
    with pytest.raises(InputError, match="not the model that was calibrated"):
        ledger.value(new, model=Ridge(500), date=DAY)


class Drifting(Ridge):
    """Stands for another processor, or a newer library."""

    drift = 0

    def predict(self, features):
        return super().predict(features) * (1 + self.drift)


def test_a_refit_that_differs_a_little_is_calibrated_afresh(ledger, later_sales, monkeypatch):
    ledger.run(made_up_sales(), **ROLES, splits=1, regime="random", model=Drifting())

    def value(drift, **options):
        monkeypatch.setattr(Drifting, "drift", drift)
        return ledger.value(later_sales(), model=Drifting(), date=DAY, **options).attrs

    value(0)
    ledger.settle(later_sales())
    renewed = value(0, recalibrate=True)
    drifted = value(0.001)
    assert drifted["refit_drift"] == pytest.approx(0.001, rel=0.1)
    assert drifted["market_factor"] == pytest.approx(renewed["market_factor"] / 1.001)
    assert value(0)["refit_drift"] is None
    with pytest.raises(InputError, match="not the model that was calibrated"):
        value(0.2)
    splits = ledger.sql("select split_no from live_calibrations order by calibration_no")
    assert splits["split_no"].tolist() == [1, 1, 2, 1]
    assert ledger.verify().problems == []


def test_postcodes_that_lost_their_zeros_are_still_known(ledger, later_sales):
    codes = {"Centre": "02134", "Harbour": "02135", "North": "10001", "Old Town": "00501"}
    past, new = (
        s.assign(district=s["district"].map(codes)) for s in (made_up_sales(), later_sales())
    )
    ledger.run(past, **ROLES, splits=1, category="district", calibrate_by="district")
    as_saved = new.assign(district=new["district"].astype(int))
    pd.testing.assert_frame_equal(ledger.value(as_saved, date=DAY), ledger.value(new, date=DAY))


def test_a_format_1_routine_goes_on(ledger):
    unpack_released(1, ledger)
    old = "from live_thresholds where calibration_no < 2 and run_id = 2 order by calibration_no"
    before, settled = ledger.sql(old), made_up_sales(30, seed=1).assign(sold="2023-02-01")
    later = settled.assign(parcel="new " + settled["parcel"], sold="2023-03-01")
    issued = ledger.value(later, run=2, date="2023-02-15")
    assert (issued["upper_bound"] - issued["valuation"]).tolist() == pytest.approx(
        [before.q[1]] * 30
    )
    ledger.settle(pd.concat([settled.assign(price=settled["price"] + 1), later]), correct="fees")
    renewed = ledger.value(run=2, recalibrate=True).attrs
    assert (renewed["n_restated"], renewed["n_recalibrated_on"]) == (1, 60)
    assert ledger.sql(old).equals(before)
    claimed = ledger.value(vendor_sales(5).assign(fsd=0.2), run=4, date="2023-02-15")
    np.testing.assert_allclose(claimed["upper_bound"], 1.2 * claimed["valuation"])
    assert ledger.verify().problems == []


def test_no_sale_that_tuned_a_model_calibrates_it(ledger, later_sales):
    past = made_up_sales(120)
    ledger.compare(past, **ROLES, model=["ols", "knn"], jobs=1)
    ledger.run(past, **ROLES, tuned=1, model="knn", splits=1)
    ledger.value(unsold(later_sales()))
    calibrating = ledger.sql(
        "select sale_no from calibration_scores join splits using (run_id, split_no) "
        "where regime = 'live' order by 1"
    )
    held_out = ledger.sql("select sale_no from cv_folds where role = 'test' order by 1")
    assert calibrating["sale_no"].tolist() == held_out["sale_no"].tolist()
    with pytest.raises(InputError, match="cv-plus"):
        ledger.run(past, **ROLES, tuned=1, model="knn", method="cv-plus", splits=1)


def test_supplied_figures_are_rescaled_and_given_calibrated_intervals(ledger):
    past, new = (vendor_sales(400, seed=seed) for seed in (0, 1))
    past["value"] /= 10
    ledger.run(past, **ROLES, valuation="value", assessment_level="10%", splits=1)
    figures = pd.DataFrame({"parcel": new["parcel"], "roll": new["value"] / 10})
    figures.loc[0, "roll"] = 0
    issued = ledger.value(figures, valuation="roll", date=DAY)
    latest = past.sort_values("sold", kind="stable")[300:]
    q = np.sort(np.abs(np.log(latest["price"] / latest["value"] / 10)))[90]
    np.testing.assert_allclose(issued["upper_bound"], new["value"][1:] * np.exp(q))
    assert [row["reason"] for row in issued.attrs["excluded"]] == ["not valued"]
    assert ledger.verify(replay=True).problems == []


def test_conditions_and_formulas_carry_over_without_the_price_or_the_date(ledger, later_sales):
    def dressed(sales):
        return sales.assign(built=1950 + sales["rooms"] * 7 + sales.index % 9)

    ledger.run(
        dressed(made_up_sales()).assign(deed="open"),
        **ROLES,
        feature=["area", "age"],
        derive=["age=year(sold) - built", "rate=price / area"],
        where=["rate > 100", "sold < '2022-12-01'", "deed = 'open'", "rooms < 7"],
        splits=1,
    )
    new = dressed(later_sales(start="2025-03-01"))
    issued = ledger.value(unsold(new), date="2025-01-01")
    assert len(issued) == (new["rooms"] < 7).sum()
    assert len(issued.attrs["skipped_conditions"]) == 3
    [first, *_] = issued["property_id"]
    built = new.set_index("parcel")["built"][first]
    assert ledger.explain(first)["valuations"][0]["columns"]["age"] == 2022 - built
    with_dates = ledger.value(new.drop(columns="price"), date="sold")
    np.testing.assert_allclose(with_dates["valuation"], issued["valuation"])
    assert ledger.settle(new).attrs["n_scored"] == len(issued)


def test_a_date_in_decimal_years_is_held_too(ledger, later_sales):
    past = made_up_sales()
    past["sold"] = (2022 + past["sold"].dt.month / 12 - 1 / 12).round(7)
    ledger.run(past, **ROLES, splits=1)
    [parcel] = ledger.value(unsold(later_sales(1)))["property_id"]
    assert ledger.explain(parcel)["valuations"][0]["columns"]["sold"] == past["sold"].max()


def test_a_run_with_no_id_or_date_needs_them_named(ledger, later_sales):
    ledger.run(made_up_sales().drop(columns=["parcel", "sold"]), target="price", splits=1)
    new = later_sales()
    with pytest.raises(InputError, match="--id"):
        ledger.value(unsold(new))
    ledger.value(unsold(new), id="parcel", date=DAY)
    with pytest.raises(InputError, match="--date"):
        ledger.settle(new)
    assert ledger.settle(new, date="sold").attrs["n_scored"] == len(new)
    # The run's own sales, under ids that it never had.
    ledger.value(unsold(made_up_sales()), id="parcel", date="2022-01-01")
    assert ledger.settle(made_up_sales(), date="sold").attrs["outcomes"] == {"price known": 300}
    assert ledger.verify().problems == []


def test_properties_join_the_subgroups_of_the_run(ledger, later_sales, tmp_path):
    areas = tmp_path / "areas.csv"
    areas.write_text("district,income\nCentre,high\nHarbour,low\nNorth,low\nOld Town,high\n")
    groups = ["income", "area:120", "rooms"]
    ledger.run(made_up_sales(), **ROLES, join=areas, on="district", group=groups, splits=1)
    new = later_sales(100)
    ledger.value(unsold(new), date=DAY)
    ledger.settle(new)
    subgroups = ledger.monitor().subgroups
    counts = subgroups.set_index(["dimension", "subgroup"])["n_sales"]
    assert counts["income", "low"] == new["district"].isin(["Harbour", "North"]).sum()
    assert counts["area", "up to 120"] == (new["area"] <= 120).sum()
    assert counts["rooms", "3"] == (new["rooms"] == 3).sum()
    assert set(subgroups.groupby("dimension")["n_sales"].sum()) == {100}
