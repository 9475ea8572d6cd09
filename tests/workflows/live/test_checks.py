"""The SQL checks find wrong arithmetic in live rows, whatever their seals say."""

import shutil

import duckdb
import pytest
from support import ROLES, made_up_sales

import avmledger
from avmledger.ledger.definitions import SQL_FOLDER
from avmledger.ledger.verify import arithmetic
from avmledger.workflows.verify.replay import replay
from avmledger.workflows.workers import Workers


@pytest.fixture(scope="module")
def renewed(tmp_path_factory, later_sales):
    """Valuations 1 to 60 are by cv-plus, and 61 to 120 follow a recalibration."""
    ledger = avmledger.Ledger(tmp_path_factory.mktemp("renewed") / "avmledger.duckdb")
    ledger.run(made_up_sales(100), **ROLES, method="cv-plus", splits=1, regime="random")
    ledger.value(later_sales(), date="2023-01-01")
    ledger.settle(later_sales())
    ledger.value(later_sales(), date="2023-01-02", recalibrate=True, below="price")
    ledger.settle(later_sales()[:1].assign(price=400_000), correct="mistyped")
    return ledger


def edit_a_copy(original, copy, sql):
    shutil.copy(original.file.path, copy.file.path)
    with duckdb.connect(copy.file.path) as client:
        client.execute(sql)


@pytest.mark.parametrize(
    ("table", "change", "check", "complaint"),
    [
        ("valuations", "upper_bound = upper_bound + 1", "issued_cv_plus_bounds", "fold valuations"),
        ("valuations", "lower_bound = lower_bound - 1", "issued_bounds", "threshold gives"),
        ("valuations", "calibration_no = 0", "issued_bounds", "1 was in force"),
        ("valuations", "is_claimed = true", "issued_bounds", "supplier claimed"),
        ("valuations", "fsd = fsd * 0.999", "predictive_figures", "has an FSD"),
        ("valuations", "p_within_10 = p_within_10 + 0.01", "predictive_figures", "within 10%"),
        ("valuations", "p_below = p_below - 0.01", "predictive_figures", "below"),
        ("matches", "covered = not covered where settlement_no = 7", "settled_prices", "covered ="),
        ("matches", "valuation_no = 67 where settlement_no = 7", "matches", "with valuation 7"),
        ("matches", "outcome = 'too old' where settlement_no = 7", "matches", "be 'scored'"),
        ("matches", "valuation_no = 61 where settlement_no = 61", "matches", "with valuation 1"),
        ("settlements", "corrects = null", "settled_prices", "stands 2 times"),
        ("settlements", "first_entry_no = 6", "settled_prices", "not a correction"),
        ("live_thresholds", "q = q * 1.0001", "renewed_thresholds", "below q"),
        ("live_scores", "score = score + 1 where rowid = 2", "renewed_thresholds", "1 do not"),
        ("live_scores", "market_factor = 1 where rowid = 2", "recalibrations", "1 of them"),
        ("carried_scores", "calibration_no = 9 where rowid = 2", "recalibrations", "1 of them"),
        ("calibrations", "market_factor = market_factor * 1.001", "recalibrations", "sales give"),
        ("calibrations", "aim = aim + 1e-6", "recalibrations", "sales give"),
        ("alarm_limits", "alarm_limit = alarm_limit + 0.02", "alarm_limits", "false alarm"),
        ("alarm_limits", "alarm_limit = alarm_limit - 0.02", "alarm_limits", "false alarm"),
        ("alarm_limits", "allowance = allowance + 2e-4", "alarm_limits", "allowance should"),
        ("alarm_limits", "subgroup_no = 1 where subgroup_no = 2", "alarm_limits", "0 limits"),
    ],
)
def test_a_wrong_row_is_named(renewed, ledger, monkeypatch, table, change, check, complaint):
    edit_a_copy(renewed, ledger, f"update stored_{table} set {change}")
    # The others would only take time.
    alone = arithmetic._load((SQL_FOLDER / "checks" / f"{check}.sql").read_text("utf-8"))
    monkeypatch.setattr(arithmetic, "_checks", lambda: [alone])
    with ledger.file.read() as reader:
        problems = [str(problem) for problem in arithmetic.check_arithmetic(reader)]
    assert any(complaint in problem for problem in problems), problems


def test_a_replay_values_the_issued_properties_again(renewed, ledger):
    edit_a_copy(renewed, ledger, "update stored_valuations set valuation = 1e5 where rowid = 64")
    with ledger.file.read() as reader:
        [run] = reader.rows("select * from runs")
    [problem] = replay(ledger.file, run, None, Workers(1))
    assert "valuation 65: valuation is recorded as 100000" in str(problem)


def test_the_untouched_ledger_passes(renewed):
    assert renewed.verify().problems == []
