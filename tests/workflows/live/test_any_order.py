"""A seeded mix of valuing, settling, recalibrating, slipping and correcting, beside a twin that
never slips. AVMLEDGER_SEEDS asks for more mixes than the one that is quick."""

import os
import random
import shutil
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
import pytest
from support import made_up_sales

import avmledger
from avmledger.arrays import DAY

SLIPS = ("cents", "too high", "sale date", "max age", "no such sale", "valued 2062")
STANDING = """
    select sale.property_id, sale.sold_on, sale.price, sale.outcome, issued.valued_on
    from settlements as sale left join valuations as issued using (valuation_no)
    where is_current and outcome <> 'sale withdrawn' order by all
"""
SCORED = """
    select property_id, valued_on, lower_bound, upper_bound, covered
    from valuations where price is not null order by all
"""
ALARMS = """
    select n_sales, coverage, alarm_on, cusum, alarm_limit from alarms
    order by calibration_no, subgroup_no
"""


def entry_of(result):
    return int(result.attrs["checkpoint"].split(":")[0])


class Twins:
    def __init__(self, audited, folder, clock):
        paths = [shutil.copy(audited, folder / name) for name in ("a.duckdb", "b.duckdb")]
        self.careful, self.careless = map(avmledger.Ledger, paths)
        self.clock, self.n_months, self.sold, self.mends = clock, 0, made_up_sales(0), []

    def month(self, slip, recalibrate, is_blind):
        self.n_months += 1
        first = date(2023 + self.n_months // 12, self.n_months % 12 + 1, 1)
        homes = made_up_sales(14, self.n_months)
        homes = homes.assign(parcel=f"{self.n_months}-" + homes["parcel"])
        # The last is never sold, and two from last month are valued and sold again.
        homes = pd.concat([self.sold[2:4], homes], ignore_index=True)
        homes["sold"] = np.datetime64(first) + (1 + np.arange(len(homes))) * DAY
        homes["price"] *= 1 + 0.05 * self.n_months
        self.sold = sold = homes[:-1]
        self.clock(first if is_blind else first.replace(day=28))
        self.careful.value(homes, date=first, recalibrate=recalibrate)
        day = first.replace(year=2062) if slip == "valued 2062" else first
        valued = self.careless.value(homes, date=day, recalibrate=recalibrate)

        self.clock(first.replace(day=28))
        self.careful.settle(sold)
        file = {
            "cents": sold.assign(price=100 * sold["price"]),
            "too high": sold.assign(price=1.5 * sold["price"]),
            "sale date": sold.assign(sold=sold["sold"] - np.timedelta64(9, "D")),
            "no such sale": homes,
        }.get(slip, sold)
        settled = self.careless.settle(file, max_age=3 if slip == "max age" else None)
        correct = partial(self.careless.correct, reason="a slip")
        if slip == "valued 2062":
            self.mends.append(partial(correct, entry_of(valued), date=first))
        elif slip == "no such sale":
            unsold = homes["parcel"].iloc[-1]
            self.mends.append(partial(correct, entry_of(settled), withdraw=True, property=unsold))
        else:
            self.mends.append(partial(self.careless.settle, sold, max_age=365, correct="a slip"))

    def recalibrate(self):
        for ledger in (self.careful, self.careless):
            ledger.value(recalibrate=True)

    def correct(self, position):
        self.mends.pop(position)()
        # A slip never gives two of a property's sales the same price.
        scored = self.careless.sql("from valuations where price is not null")
        assert not scored.duplicated(["property_id", "price"]).any()
        assert not scored["valuation_no"].duplicated().any()

    def check_they_agree(self):
        twins, probe = (self.careful, self.careless), made_up_sales(3, seed=99)
        issued = [ledger.value(probe, date="2024-01-01") for ledger in twins]
        pd.testing.assert_frame_equal(*issued, check_exact=True)
        pd.testing.assert_frame_equal(*(ledger.sql(STANDING) for ledger in twins))
        # Only an interval that was issued on a mistake may have another outcome.
        scored = [ledger.sql(SCORED) for ledger in twins]
        is_same = scored[0]["upper_bound"] == scored[1]["upper_bound"]
        assert scored[0][is_same].equals(scored[1][is_same])
        if is_same.all():
            pd.testing.assert_frame_equal(*(ledger.sql(ALARMS) for ledger in twins))


@pytest.mark.parametrize("seed", range(int(os.environ.get("AVMLEDGER_SEEDS", 1))))
def test_correcting_slips_ends_where_there_would_have_been_none(
    _audited_file, tmp_path, clock, seed
):
    draw, twins = random.Random(seed), Twins(_audited_file, tmp_path, clock)
    for slip in draw.sample(SLIPS, len(SLIPS)):
        twins.month(slip, recalibrate=draw.random() < 0.7, is_blind=draw.random() < 0.5)
        if draw.random() < 0.3:
            twins.recalibrate()
        while twins.mends and draw.random() < 0.4:
            twins.correct(draw.randrange(len(twins.mends)))
    while twins.mends:
        twins.correct(draw.randrange(len(twins.mends)))
    twins.check_they_agree()
    # Each entry is checked against the ledger as it then stood, so this covers every step.
    assert twins.careless.verify().problems == []
