"""The SQL checks find wrong arithmetic in live rows, whatever their seals say."""

import shutil

import duckdb
import pytest
from support import ROLES, made_up_sales

import avmledger
from avmledger.ledger.verify.arithmetic import check_arithmetic
from avmledger.workflows.verify.replay import replay
from avmledger.workflows.workers import Workers


@pytest.fixture(scope="module")
def renewed(tmp_path_factory, later_sales):
    """Valuations 1 to 60 are by cv-plus, and 61 to 120 follow a recalibration."""
    ledger = avmledger.Ledger(tmp_path_factory.mktemp("renewed") / "avmledger.duckdb")
    ledger.run(made_up_sales(100), **ROLES, method="cv-plus", splits=1, regime="random")
    ledger.value(later_sales(), date="2023-01-01")
    ledger.settle(later_sales())
    ledger.value(later_sales(), date="2023-01-02", recalibrate=True)
    ledger.settle(later_sales()[:1].assign(price=400_000), correct="mistyped")
    return ledger


def edit_a_copy(original, copy, sql):
    shutil.copy(original.file.path, copy.file.path)
    with duckdb.connect(copy.file.path) as client:
        client.execute(sql)


@pytest.mark.parametrize(
    ("table", "change", "complaint"),
    [
        ("valuations", "upper_bound = upper_bound + 1 where valuation_no = 5", "fold valuations"),
        ("valuations", "lower_bound = lower_bound - 1 where valuation_no = 65", "threshold gives"),
        ("valuations", "calibration_no = 0 where valuation_no = 65", "1 was in force"),
        ("matches", "covered = not covered where settlement_no = 7", "has covered ="),
        ("matches", "valuation_no = 67 where settlement_no = 7", "with valuation 7"),
        ("matches", "outcome = 'too old', covered = null where settlement_no = 7", "be 'scored'"),
        ("matches", "valuation_no = 61 where settlement_no = 61", "differs in more than price"),
        ("settlements", "corrects = null", "stands 2 times"),
        ("live_thresholds", "q = q * 1.0001", "below q"),
        ("live_scores", "score = score + 1e-3 where settlement_no = 2", "1 do not follow"),
    ],
)
def test_a_wrong_row_is_named(renewed, ledger, table, change, complaint):
    edit_a_copy(renewed, ledger, f"update stored_{table} set {change}")
    with ledger.file.read() as reader:
        problems = [str(problem) for problem in check_arithmetic(reader)]
    assert any(complaint in problem for problem in problems), problems


def test_a_replay_values_the_issued_properties_again(renewed, ledger):
    edit_a_copy(renewed, ledger, "update stored_valuations set valuation = 1e5 where rowid = 64")
    with ledger.file.read() as reader:
        [run] = reader.rows("select * from runs")
    [problem] = replay(ledger.file, run, None, Workers(1))
    assert "valuation 65: valuation is recorded as 100000" in str(problem)


def test_the_untouched_ledger_passes(renewed):
    assert renewed.verify().problems == []
