"""What the ledger keeps of a comparison, and what `verify` and `run --tuned` make of it."""

import json
import shlex

import duckdb
import pytest
from ledger.samples import reseal
from support import ROLE_OPTIONS, ROLES, strict_json
from typer.testing import CliRunner

from avmledger import InputError, compare
from avmledger.cli import new_app
from avmledger.workflows.verify.replay_comparison import replay_comparison
from avmledger.workflows.workers import Workers

pytestmark = pytest.mark.filterwarnings("ignore:Stochastic Optimizer")  # It is cut short.

QUICK = {"model": ["ols", "tree"], "grid": {"tree": {"max_depth": [1, 3]}}, "jobs": 1, **ROLES}


def forge(ledger, sql):
    with duckdb.connect(ledger.file.path) as client:
        client.execute(sql)
        reseal(client)


def replayed(ledger, comparison_id=1):
    return list(replay_comparison(ledger.file, comparison_id, Workers(1)))


def test_a_comparison_verifies_and_replays(copy):
    assert copy.verify().problems == []
    assert replayed(copy) == []


def test_only_a_different_comparison_adds_an_entry(copy, compared, market, grids):
    again = compare(market, ledger=copy, grid=grids, jobs=2, **ROLES)
    assert (again.comparison_id, again.is_new) == (1, False)
    other = compare(market, ledger=copy, **QUICK)
    assert (other.comparison_id, other.is_new) == (2, True)
    assert copy.sql("from entries order by entry_no")["kind"].tolist()[1:] == ["comparison"] * 2
    assert len(copy.sql("from datasets")) == 1
    assert again.models.equals(compared.models)
    assert copy.verify().problems == []


def test_an_edited_score_breaks_its_seal(copy):
    with duckdb.connect(copy.file.path) as client:
        client.execute("update stored_cv_scores set score = score + 1e-12 where rowid = 25")
    assert [problem.table for problem in copy.verify().problems] == ["stored_cv_scores"]


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("update stored_anova set f = f * 1.001", "the fold scores give F(5, 54)"),
        ("delete from stored_anova where scope <> 'all'", "the fold scores give F(4, 45)"),
        ("update stored_pairwise_tests set holm_p_value = p_value", "Holm's p"),
        ("update stored_candidates set model_rank = 7 - model_rank", "is ranked"),
        (
            "update stored_cv_scores set score = 1 where candidate_no in "
            "(select candidate_no from stored_candidates where model_rank is null)",
            "but another 1",
        ),
        ("update stored_cv_folds set fold = 99 where sale_no = 1", "parted from another sale"),
        ("delete from stored_test_valuations where rowid = 0", "held out, but has 5"),
    ],
)
def test_wrong_arithmetic_shows_even_when_resealed(copy, sql, said):
    forge(copy, sql)
    assert any(said in problem.detail for problem in copy.verify().problems)


@pytest.mark.parametrize(
    ("table", "change"),
    [
        ("stored_cv_scores", "score = score - 0.001 where candidate_no = 2"),  # A loser's.
        ("stored_test_valuations", "valuation = valuation + 10 where rowid = 0"),
        ("stored_anova", "f_critical = 1"),
    ],
)
def test_a_forged_fit_shows_in_a_replay(ledger, market, table, change):
    compare(market, ledger=ledger, **QUICK)
    forge(ledger, f"update {table} set {change}")
    assert [problem.table for problem in replayed(ledger)] == [table]


def test_no_sale_that_tuned_a_model_calibrates_or_tests_it(copy, compared, market):
    winner = copy.run(market, tuned=1, splits=2, **ROLES)
    forest = copy.run(market, tuned="1", model="forest", group="rooms", splits=2, jobs=1, **ROLES)
    runs = copy.sql("from runs order by run_id")
    assert runs["model"].tolist() == [compared.winner, "forest"]
    tuned_params = compared.models.set_index("model").loc["forest", "params"]
    assert json.loads(runs["settings"][1])["params"] == json.loads(tuned_params)
    for run in (winner, forest):
        roles = copy.sql(
            "select distinct cv_folds.role as compared, assignments.role as audited "
            "from assignments inner join cv_folds using (sale_no) where run_id = ? order by all",
            [run.run_id],
        )
        assert roles.to_numpy().tolist() == [
            ["test", "calibration"],
            ["test", "test"],
            ["train"] * 2,
        ]
    assert copy.verify(replay=True).problems == []


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"where": "area > 70"}, "other rows"),
        ({"ignore": "rooms"}, r"other features \(see rooms\)"),
        ({"category": "rooms"}, r"other features \(see rooms\)"),
        ({"id": ["parcel", "sold"]}, "other property ids"),
        ({"tuned": 2}, "There is no comparison '2'"),
        ({"model": "ensemble"}, "did not tune 'ensemble'"),
        ({"model": ["ols", "knn"]}, "one model at a time"),
    ],
)
def test_a_tuned_run_needs_the_comparisons_own_sales_and_models(copy, market, options, said):
    with pytest.raises(InputError, match=said):
        copy.run_all(market, **{"tuned": 1, **ROLES, **options})


def test_a_tuned_run_refuses_reordered_sales(copy, market):
    with pytest.raises(InputError, match="other data"):
        copy.run(market[::-1], tuned=1, **ROLES)


def test_the_report_keeps_its_bytes_as_the_ledger_grows_and_shows_an_edit(copy, market, tmp_path):
    found = compare(market, ledger=copy, **QUICK)
    path = found.report(tmp_path / "report.html")
    page, score = path.read_text("utf-8"), f"<td>{found.models['test_score'][0]:.3f}</td>"
    assert found.conclusion.split(". ")[0] in page and score in page
    copy.run(market, splits=1, **ROLES)
    assert copy.verify(report=path).problems == []
    path.write_text(page.replace(score, "<td>0.999</td>"), "utf-8")
    assert "0.999" in copy.verify(report=path).problems[0].detail


def in_process(*words):
    done = CliRunner().invoke(new_app(), words)
    assert done.exit_code == 0, done.output
    return done


def test_the_command_prints_a_run_command_that_works(cli, market, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    market.to_csv(tmp_path / "our sales.csv", index=False)
    (tmp_path / "grid.toml").write_text("[knn]\nn_neighbors = [3, 500]")
    words = ["compare", "our sales.csv", *ROLE_OPTIONS, "--where", "area > 65", "--jobs", "1"]
    words += ["--model", "ols", "--model", "knn", "--grid", "grid.toml", "--ledger", "my.duckdb"]
    assert "3 candidates would be scored" in in_process(*words, "--dry-run").stdout
    assert not (tmp_path / "my.duckdb").exists()
    shown = cli(*words, "--report", "report.html").stdout
    assert "Not scored: knn, n_neighbors=500." in shown
    summary = strict_json(in_process(*words, "--json"))
    assert not summary["is_new"]
    assert summary["conclusion"][0] in (tmp_path / "report.html").read_text("utf-8")
    assert shown.splitlines()[-1].strip() == summary["next_command"]
    run = strict_json(in_process(*shlex.split(summary["next_command"])[1:], "--json"))
    assert (run["model"], run["settings"]["tuned"]) == (summary["models"][0]["model"], 1)
