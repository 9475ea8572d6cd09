"""Sales that err together: where clusters come from, and what they change."""

from fractions import Fraction

import duckdb
import numpy as np
import pytest
import valuers
from ledger.samples import reseal
from support import ROLES, made_up_sales

import avmledger
from avmledger.audit.clusters import by_location, design_effects
from avmledger.audit.monitoring import alarm_settings


def test_the_design_effect_is_the_true_growth_in_a_means_variance():
    generator = np.random.default_rng(0)
    clusters = np.repeat(np.arange(400), [20] * 100 + [1] * 300)
    groups = clusters % 50
    draws = 0.6 * generator.normal(size=(1500, 400))[:, clusters]
    draws += 0.8 * generator.normal(size=draws.shape)
    found = np.mean([design_effects(draw, clusters, groups, 50)[0] for draw in draws[:50]])
    inside = groups == 0
    assert found == pytest.approx(draws[:, inside].mean(axis=1).var() * inside.sum(), rel=0.1)


def test_a_bad_district_does_not_pass_for_a_cluster():
    clusters = np.arange(3000) // 30
    misses = np.random.default_rng(0).random(3000) < np.where(clusters % 10 == 0, 0.6, 0.1)
    assert design_effects(1.0 * misses, clusters, clusters % 10, 10).max() < 1.5


def test_centroids_are_not_buildings():
    def located(sizes):
        points = np.repeat(np.arange(len(sizes), dtype=float), sizes)
        return by_location(points, -points)

    assert located([30] * 10) is None
    assert located([300] * 70) is None
    mixed = located([500, 30] + [1] * 1000)
    assert set(mixed[:500]) == {-1}
    assert len(set(mixed[500:530])) == 1


def test_only_a_named_cluster_changes_the_splits(ledger):
    block = np.arange(300) // 3
    sales = made_up_sales(300).assign(block=block, lat=block % 10 + 0.5, lon=block // 10 + 0.5)
    options = {"feature": ["area", "lat", "lon"], "regime": "random", "splits": 2, **ROLES}
    ledger.run(sales, **options)
    ledger.run(sales, cluster="block", **options)
    ledger.run(sales, **options | {"feature": "area"})
    roles = ledger.sql("select * from assignments order by run_id, split_no, sale_no")
    located, named, plain = roles.role.to_numpy().reshape(3, -1, 3)
    assert (located == plain).all()
    assert (named == named[:, :1]).all()
    assert set(ledger.sql("select * from design_effects").run_id) == {1, 2}
    with pytest.raises(avmledger.InputError, match="at least 10 clusters"):
        ledger.run(sales, cluster="district", **options)


def test_verify_redoes_the_design_effects_and_alarms_use_them(ledger):
    sales, options = valuers.in_buildings(np.random.default_rng(0))
    sales = sales[:1000].assign(parcel=np.arange(1000))
    sales.loc[60:119, "value"] = np.nan
    ledger.run(sales, valuation="value", group="district", splits=2, **options, **ROLES)
    assert ledger.verify(replay=True).problems == []
    ledger.value(sales[:20], date="2023-01-01")
    [whole] = ledger.sql(
        "select alarm_limit, miss_effect, m from alarms, live_effects(), live_thresholds "
        "where subgroup_no = 0"
    ).itertuples()
    [alone] = alarm_settings(np.array([whole.m]), Fraction("0.9"), 0.05, [])
    assert whole.miss_effect > 2
    assert whole.alarm_limit > whole.miss_effect * alone.limit
    with duckdb.connect(ledger.file.path) as client:
        client.execute("update stored_design_effects set miss_effect = 50 where subgroup_no = 3")
        reseal(client)
    assert {problem.table for problem in ledger.verify().problems} == {"stored_design_effects"}


def test_alarms_keep_their_budget_when_whole_buildings_sell_at_once():
    generator = np.random.default_rng(0)
    is_flat = np.arange(4800) % 120 < 30
    shared = generator.normal(size=(300, 40)).repeat(120, axis=1)
    own = generator.normal(size=shared.shape)
    misses = np.abs(np.where(is_flat, 0.6**0.5 * shared + 0.4**0.5 * own, own)) > 1.645

    clusters = np.where(is_flat, np.arange(4800) // 120, 40 + np.arange(4800))

    def false_alarms(*clustering):
        [setting] = alarm_settings(np.array([750]), Fraction("0.9"), 0.05, [], *clustering)
        excess = (misses - setting.allowance).cumsum(axis=1)
        cusum = excess - np.minimum.accumulate(excess.clip(max=0), axis=1)
        return (cusum.max(axis=1) >= setting.limit).mean()

    assert false_alarms() > 0.5
    assert false_alarms(clusters, misses.mean(axis=1).var() * 4800 / 0.09) <= 0.025
