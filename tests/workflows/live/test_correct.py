"""Every slip has a correcting entry, and no correction is a way to lose a miss unseen."""

import pandas as pd
import pytest

from avmledger import InputError


def homes(*parcels):
    return pd.DataFrame({"parcel": parcels}).assign(district="North", area=120, rooms=4)


def sales(*rows):
    return pd.DataFrame(rows, columns=["parcel", "sold", "price"])


def failing(valued):
    return [finding["statistic"] for finding in valued.attrs["findings"]]


def test_a_sale_under_another_date_is_never_scored_twice(audited):
    audited.value(homes("a", "a").assign(day=["2023-01-01", "2023-03-01"]), date="day")
    wrong, right = sales(("a", "2023-02-03", 4e5)), sales(("a", "2023-03-02", 4e5))
    audited.settle(wrong)
    assert audited.settle(right).attrs["n_redated"] == 1
    with pytest.raises(InputError, match="unclear whether the file corrects"):
        audited.settle(right.assign(price=41e4), correct="day and month swapped")
    audited.settle(right, correct="day and month swapped")
    assert audited.settle(wrong).empty
    scored = audited.sql("select valued_on::varchar from valuations where price is not null")
    assert scored.values.tolist() == [["2023-03-01"]]

    assert audited.correct(4, withdraw=True, reason="fell through")["n_corrected"] == 1
    with pytest.raises(InputError, match="that sale was withdrawn"):
        audited.settle(right)
    with pytest.raises(InputError, match="Entry 2 recorded no interval and no sale"):
        audited.correct(2, withdraw=True, reason="a run")
    assert audited.verify().problems == []


def test_only_an_interval_that_stood_before_the_sale_cannot_be_taken_back(audited, clock):
    clock("2023-01-01")
    audited.value(homes("kept", "early"), date="2023-01-01")
    audited.correct(3, withdraw=True, property="early", reason="the wrong house")
    clock("2023-02-10")
    audited.correct(3, withdraw=True, reason="it is going to miss")
    audited.value(homes("kept").assign(area=400), date="2023-01-31")
    settled = audited.settle(sales(("kept", "2023-02-01", 8e5), ("early", "2023-02-01", 8e5)))
    assert settled["outcome"].tolist() == ["scored", "interval withdrawn"]
    assert (settled["covered"][0], settled["sealed_before_sale"][0]) == (False, True)
    audited.correct(7, withdraw=True, reason="it missed")
    assert audited.monitor().summary["n_misses_corrected"] == 1
    assert audited.verify().problems == []


def test_bad_intervals_and_a_mistyped_year_fail_until_they_are_put_right(audited):
    assert failing(audited.value(homes("a"), date="2062-01-01")) == ["run_age_months"]
    audited.correct(3, date="2023-01-01", reason="a typo")
    shed = audited.value(homes("b").assign(area=-130), date="2023-01-01")
    assert failing(shed) == ["negative_bounds", "too_wide"]
    audited.correct(5, withdraw=True, reason="no such area")
    assert failing(audited.value(homes("a"), date="2023-01-01")) == []
