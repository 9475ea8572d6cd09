"""Which topics bind, and what would settle an unclear claim."""

import numpy as np
import pandas as pd
import pytest
from support import ROLES, vendor_sales

import avmledger

INTERVALS = {"coverage", "bounds", "width"}
LENDER = {"availability", "accuracy", "timing"}
ROLL = {"availability", "ratio", "timing"}
VALUES = {"valuation": "value"}


def test_each_kind_of_run_has_its_own_binding_topics(ledger, tmp_path):
    (tmp_path / "cod.toml").write_text("cod = [5, 12]")
    (tmp_path / "strict.toml").write_text('base = "lender"\nmin_ppe10 = 0.9')
    cases = [
        ({"feature": "value"}, "intervals", INTERVALS),
        ({"feature": "value", "profile": "income"}, "income", INTERVALS | {"ratio"}),
        ({"feature": "value", "profile": tmp_path / "cod.toml"}, "cod.toml", INTERVALS | {"ratio"}),
        ({**VALUES, "fsd": "fsd"}, "lender", INTERVALS | LENDER),
        ({**VALUES, "fsd": "fsd", "profile": "residential"}, "residential", INTERVALS | ROLL),
        ({**VALUES, "valued_on": "valued"}, "lender", LENDER),
        ({**VALUES, "valued_on": "2022-01-01"}, "residential", ROLL),
        ({**VALUES, "profile": tmp_path / "strict.toml"}, "strict.toml", LENDER),
    ]
    sales = vendor_sales(200).assign(fsd=0.1, valued=lambda sales: sales.sold)
    for options, _, _ in cases:
        ledger.run(sales, splits=1, **options, **ROLES)
    found = ledger.sql(
        "select profile, list(topic) as topics, list(topic) filter (verdict = 'fails') as failing "
        "from topic_verdicts inner join run_profiles using (run_id) where is_binding "
        "group by run_id, profile order by run_id"
    )
    assert [(row.profile, set(row.topics)) for row in found.itertuples()] == [c[1:] for c in cases]
    assert list(found.failing.iloc[-1]) == ["accuracy"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('base = "intervals"', "judges only intervals"),
        ('base = "lendr"', "did you mean 'lender'"),
        ('binding = ["acuracy"]', "did you mean 'accuracy'"),
        ("min_hit_rate = 80", "between 0 and 1"),
    ],
)
def test_a_profile_that_could_not_judge_is_refused(ledger, tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(avmledger.InputError, match=message):
        ledger.run(vendor_sales(50), profile=tmp_path / "mine.toml", **VALUES, **ROLES)


@pytest.mark.parametrize(("n_covered", "settled"), [(45, "holds"), (42, "fails")])
def test_the_sales_needed_settle_a_claim_and_far_fewer_do_not(ledger, n_covered, settled):
    def coverage(n_copies):
        n = 50 * n_copies
        sales = pd.DataFrame({"value": 1e5 + 100 * np.arange(n), "fsd": 0.1})
        sales["price"] = sales.value * np.where(np.arange(n) % 50 < n_covered, 1.05, 1.3)
        run = ledger.run(sales, target="price", fsd="fsd", level=0.9, splits=1, **VALUES)
        return ledger.sql(
            f"select * from findings where run_id = {run.run_id} and topic = 'coverage' "
            "and role = 'claim' and is_binding"
        ).iloc[0]

    n_copies = -(-coverage(1).sales_needed // 50)
    assert [coverage(n).verdict for n in (n_copies - 1, n_copies)] == ["unclear", settled]


def test_the_date_split_is_a_claim_only_when_it_is_alone(ledger):
    for regime in ("date", ["random", "date", "forward"]):
        ledger.run(vendor_sales(300), feature="value", regime=regime, splits=1, **ROLES)
    claims = ledger.sql("select * from coverage_tests where role = 'claim' order by run_id, regime")
    assert claims.regime.tolist() == ["date", "forward", "random"]


def test_the_field_rolls_get_the_right_result(ledger, shared_data):
    field = shared_data.parent / "inputs/field"
    options = {"valuation": "assessed", "splits": 1, **ROLES}
    ledger.run(field / "unvalued-group.csv", group="zone", **options)
    ledger.run(field / "ordinary-roll.csv", valued_on="2025-01-01", **options)
    found = ledger.sql(
        "select run_id, subgroup, n_sales, estimate from findings where is_binding and severity = 5"
    )
    assert found.to_numpy().tolist() == [[1, "east", 32, 0]]
    assert ledger.runs().verdict.tolist() == ["fails", "holds"]
