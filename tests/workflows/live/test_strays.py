"""One odd row must not spoil the intervals in use, nor a recalibration hide an alarm."""

import numpy as np
from support import ROLES, made_up_sales


def later(n_sales):
    sales = made_up_sales(n_sales, seed=1)
    return sales.assign(parcel="new " + sales.parcel, sold="2023-02-01")


def test_a_mistyped_date_does_not_carry_the_trend_forward(ledger):
    past = made_up_sales(800)
    past["price"] += 5000 * past.sold.dt.month
    mistyped = past.copy()
    mistyped.loc[past.sold.idxmax(), "sold"] = np.datetime64("2042-05-01")
    valuations = []
    for sales in (past, mistyped):
        ledger.run(sales, splits=1, **ROLES)
        valuations.append(ledger.value(later(5), date="2023-01-15").valuation)
    np.testing.assert_allclose(*valuations, rtol=0.01)


def test_nominal_prices_are_judged_by_the_run_not_the_batch(ledger):
    ledger.run(made_up_sales(), splits=1, **ROLES)
    ledger.value(later(3), date="2023-01-15")
    assert ledger.settle(later(3).assign(price=[1, 10, 400_000])).price.tolist() == [400_000]


def test_an_answered_alarm_stays_a_finding(ledger):
    run = ledger.run(made_up_sales(800), splits=1, **ROLES)
    ledger.value(later(200), date="2023-01-15")
    ledger.settle(later(200).assign(price=lambda sales: sales.price * 1.4))
    ledger.value(recalibrate=True)
    [earlier] = run.findings.query("statistic == 'earlier_alarm'").itertuples()
    assert (earlier.verdict, earlier.n_sales) == ("unclear", 200)
    assert earlier.estimate < 0.2
