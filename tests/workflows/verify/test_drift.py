"""A replay tells drift from forgery by the figures alone."""

import os
import platform
import shutil
import subprocess
import sys
from dataclasses import replace

import duckdb
import numpy as np
import pytest
from ledger.samples import reseal
from support import ROLES, made_up_sales

import avmledger
from avmledger.audit import conformal, drift
from avmledger.audit.methods.interface import Task
from avmledger.audit.results import Prediction
from avmledger.workflows.run import planning, record, run, split_rows
from avmledger.workflows.verify.replay_comparison import replay_comparison
from avmledger.workflows.workers import Workers

RUN = {"model": "ensemble", "method": "adaptive", "regime": "random", "splits": 1, "jobs": 1}
SALES = made_up_sales(400)


def as_if_upgraded(patch):
    """Another stream of random numbers, as a new release of a library may draw."""
    training, environment = Task.training, record.environment
    patch.setattr(Task, "training", lambda *a, **k: replace(training(*a, **k), seed=99))
    patch.setattr(record, "environment", lambda *_: environment() | {"scikit-learn": "1.0.2"})


@pytest.fixture(scope="module")
def drifted(tmp_path_factory):
    ledger = avmledger.Ledger(tmp_path_factory.mktemp("drifted") / "avmledger.duckdb")
    with pytest.MonkeyPatch.context() as patch:
        as_if_upgraded(patch)
        ledger.run(SALES, **RUN, **ROLES)
        ledger.value(made_up_sales(30, seed=1), date="2023-01-01")
    return ledger


def test_drift_passes_and_is_not_called_a_match(drifted):
    result = drifted.verify(replay=True)
    assert result.problems == []
    assert "Run 1 has drifted harmlessly" in result.notes[0]
    assert "scikit-learn was 1.0.2 and is" in result.notes[0]
    assert "\\n" not in result.notes[0]
    assert "matches 0 of 1" in result.notes[1]


def test_a_forged_issued_valuation_does_not_hide_in_drift(drifted, ledger):
    shutil.copy(drifted.file.path, ledger.file.path)
    figures = ("valuation", "lower_bound", "upper_bound", "base_low", "base_high")
    with duckdb.connect(ledger.file.path) as client:
        changes = ", ".join(f"{name} = 1.5 * {name}" for name in figures)
        client.execute(f"update stored_valuations set {changes} where valuation_no = 7")
        reseal(client)
    [problem] = ledger.verify(replay=True).problems
    assert "valuation 7: valuation is recorded as" in str(problem)


def forge(patch, pull, stretch=0.0):
    """Move the test sales' intervals by `pull(log errors)`, keeping all the arithmetic right."""
    audit_split = split_rows.audit_split

    def forged(properties, price, *rest):
        result = audit_split(properties, price, *rest)
        tested, old = result.intervals, result.intervals.prediction
        factor = np.exp(pull(np.log(price[tested.rows] / old.valuation)))
        wider = (old.high / old.low) ** (stretch / 2)
        low, high = old.low * factor / wider, old.high * factor * wider
        new = Prediction(old.valuation * factor, low, high, old.spread)
        lower, upper = conformal.bounds(new, result.thresholds.q[0], log_scale=True)
        return replace(result, intervals=replace(tested, prediction=new, lower=lower, upper=upper))

    patch.setattr(split_rows, "audit_split", forged)


def as_old_recipe(patch):
    recipe, run_record = planning.Recipe, run.run_record
    patch.setattr(run, "run_record", lambda audit: run_record(audit) | {"binding_topics": None})
    patch.setattr(planning, "Recipe", lambda **given: recipe(**given, models_version=1))


def replayed(ledger, sales, *changes, **options):
    with pytest.MonkeyPatch.context() as patch:
        for change in changes:
            change(patch)
        ledger.run(sales, **RUN | options, **ROLES)
    return ledger.verify(replay=True)


def one_miss(errors):
    return errors * (errors == errors.max())


@pytest.mark.parametrize(
    ("disguises", "pull", "complaint"),
    [
        ([as_if_upgraded], one_miss, "agree too well"),
        ([as_if_upgraded], lambda errors: errors / 10, "more than drift explains"),
        ([as_if_upgraded], lambda errors: 0.08, "where drift is allowed"),
        ([as_old_recipe], lambda errors: one_miss(errors) / 100, "agree too well"),
        ([as_old_recipe, as_if_upgraded], lambda errors: errors / 4, "more than drift explains"),
    ],
)
def test_a_forgery_fails_whatever_versions_it_claims(ledger, disguises, pull, complaint):
    [problem] = replayed(ledger, SALES, *disguises, lambda patch: forge(patch, pull)).problems
    assert complaint in problem.detail
    assert ("scikit-learn was 1.0.2" in problem.detail) == (as_if_upgraded in disguises)


def test_a_change_that_turns_a_verdict_is_not_harmless(ledger, monkeypatch):
    monkeypatch.setattr(drift, "MOST_Z", np.inf)  # As if the gain were too small to be significant.
    sales = SALES.sort_values("sold")
    sales["price"] *= np.exp(np.append(np.zeros(320), np.resize([0.08, -0.08], 80)))

    def widened(patch):
        forge(patch, np.zeros_like, stretch=0.12)

    [problem] = replayed(ledger, sales, as_if_upgraded, widened, regime="date").problems
    assert "does not bear out the verdict on coverage" in problem.detail


def test_an_earlier_recipe_is_not_confirmed(ledger):
    result = replayed(ledger, SALES, as_old_recipe, as_if_upgraded)
    assert result.problems == []
    assert "Run 1 is not confirmed" in result.notes[0]
    assert "matches 0 of 1" in result.notes[1]


def test_a_comparison_may_drift_but_not_be_improved(ledger):
    grid = {"knn": {"n_neighbors": [5]}}
    avmledger.compare(SALES, ledger=ledger, model=["ols", "knn"], grid=grid, jobs=1, **ROLES)
    sold_for = "(select price from stored_sales where sale_no = tested.sale_no)"

    def after(change):
        with duckdb.connect(ledger.file.path) as client:
            client.execute(f"update {change} where candidate_no = 2")
        [outcome] = replay_comparison(ledger.file, 1, Workers(1))
        return outcome

    tested = "stored_test_valuations as tested set valuation ="
    assert after("stored_cv_scores set score = score + 0.001").table == "stored_cv_scores"
    assert "drifted harmlessly" in after(f"{tested} valuation * (1 + sin(sale_no) / 1000)").note
    assert after(f"{tested} 0.9 * valuation + 0.1 * {sold_for}").table == "stored_cv_scores"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="These are x86 kernels.")
def test_another_processor_gives_the_same_fit(ledger):
    ledger.run(SALES, **RUN | {"regime": "date"}, **ROLES)
    older = {"OPENBLAS_CORETYPE": "Sandybridge", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4"}
    words = "-m", "avmledger", "verify", "--replay", "--jobs", "1", "--ledger", ledger.file.path
    done = subprocess.run([sys.executable, *words], env=os.environ | older, capture_output=True)
    assert b"A refit matches 1 of 1" in done.stdout, done
