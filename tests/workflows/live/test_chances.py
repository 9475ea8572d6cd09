"""FSDs and probabilities, against the conformal predictive system of crepes."""

import numpy as np
import pytest
from crepes import ConformalPredictiveSystem

from avmledger.audit.predictive import Distribution
from avmledger.audit.results import Prediction


def chance_below(system, amounts, **properties):
    """Unsmoothed, crepes counts the price to come as wholly below. We count it as half."""
    return system.predict_p(y=amounts, smoothing=False, **properties)


def test_groups_and_spreads_on_the_log_scale_agree_with_crepes():
    generator = np.random.default_rng(0)
    valuation, spread = np.exp(generator.normal(12, 0.4, 700)), generator.uniform(0.5, 2, 700)
    groups = generator.integers(0, 3, 700)
    price = valuation * np.exp(spread * generator.gumbel(0, 0.05 + 0.03 * groups))
    old, new = slice(600), slice(600, None)
    known, unsold = (Prediction(valuation[rows], spread=spread[rows]) for rows in (old, new))
    q = np.array([0.1, 0.2, np.inf])
    ours = Distribution((known, price[old], groups[old]), q, unsold, groups[new], True)

    errors = np.log(price / valuation)
    system = ConformalPredictiveSystem().fit(errors[old], sigmas=spread[old], bins=groups[old])
    given = {"y_hat": np.log(valuation[new]), "sigmas": spread[new], "bins": groups[new]}
    half = np.where(groups[new] == 2, np.nan, 0.5 / (np.bincount(groups[old])[groups[new]] + 1))
    theirs = [chance_below(system, np.log(valuation[new] / r), **given) for r in (0.9, 1.1)]
    np.testing.assert_allclose(ours.below(valuation[new] / 1.1), theirs[1] - half)
    np.testing.assert_allclose(ours.within(0.1), theirs[0] - theirs[1] + 0 * half)
    np.testing.assert_allclose(ours.fsd(), [*map(np.std, system.predict_cpds(**given))] + 0 * half)


@pytest.mark.parametrize("recalibrate", [False, True])
def test_issued_figures_agree_with_crepes(audited, later_sales, recalibrate):
    if recalibrate:
        audited.value(later_sales(100), date="2023-01-01")
        audited.settle(later_sales(100).assign(price=lambda sales: 1.2 * sales["price"]))
    homes = later_sales(20, 2).assign(loan=lambda sales: sales["price"].where(sales.index > 0, 0))
    issued = audited.value(homes, date="2023-02-01", below="loan", recalibrate=recalibrate)
    scored = "select price / market_factor - valuation from live_scores"
    if not recalibrate:
        scored = "select price - valuation from live_split_sales()"
    errors, factor = audited.sql(scored).iloc[:, 0].to_numpy(), issued["market_factor"][0]
    assert factor == pytest.approx(1.2 if recalibrate else 1, abs=0.03)
    system, valuation = ConformalPredictiveSystem().fit(factor * errors), issued["valuation"].values
    below, high, low = (
        chance_below(system, amounts, y_hat=valuation)
        for amounts in (homes["loan"].values, valuation / 0.9, valuation / 1.1)
    )
    np.testing.assert_allclose(issued["p_below"][1:], below[1:] - 0.5 / (len(errors) + 1))
    assert np.isnan(issued["p_below"][0])
    np.testing.assert_allclose(issued["p_within_10"], high - low)
    np.testing.assert_allclose(
        issued["fsd"], system.predict_cpds(valuation).std(axis=1) / valuation
    )
