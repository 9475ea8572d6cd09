"""`run`, from the command line and the API."""

import json
import os
import pty
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from support import COMMAND, ROLE_OPTIONS, ROLES, made_up_sales, strict_json

import avmledger
from avmledger.arrays import DAY


@pytest.fixture
def sales_file(tmp_path):
    made_up_sales().to_csv(tmp_path / "sales.csv", index=False)
    return "sales.csv"


def test_the_default_run_works_and_is_recorded_once(cli, ledger):
    first = cli("run", "--splits", 5).stdout
    for word in ("2,930 used", "coverage", "mean width", "MAE", "RMSE", "value band 10", "Next:"):
        assert word in first
    before = ledger.file.path.read_bytes()
    again = cli("run", "--splits", 5).stdout
    assert "already recorded" in again
    assert ledger.file.path.read_bytes() == before
    assert f"Checkpoint: {ledger.get_run().checkpoint}" in first
    dimensions = set(ledger.get_run().subgroup_metrics.dimension)
    assert dimensions >= {"all", "neighbourhood", "building_type", "value_band", "period"}
    assert len(ledger.sql("select * from intervals join ames using (sale_no)")) == 6 * 586


def test_a_terminal_gets_a_progress_bar(tmp_path):
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    command = [*COMMAND, "run", "--splits", "3"]
    done = subprocess.run(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=terminal, env=environment
    )
    assert done.returncode == 0
    assert b"Auditing splits" in os.read(screen, 65_536)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "nowhere.csv", "--target", "price"], "nowhere.csv"),
        (["run", "sales.csv", "--target", "prise"], "did you mean 'price'?"),
        (["run", "sales.csv"], "avmledger run sales.csv --target price"),
        (["run", "sales.csv", "--target", "price", "--where", "parcel < '0000006'"], "too few"),
        (["run", "--level", "120"], "--level"),
        (["run", "--splits", "many"], "--splits"),
        (["run", "--modle", "ols"], "--model"),
        (["run", "sindian"], "run ames"),
        (["check"], "no ledger"),
        (["verify"], "no ledger"),
        (["sql", "select 1"], "no ledger"),
    ],
)
def test_bad_input_gets_a_sentence_and_leaves_nothing(cli, tmp_path, sales_file, words, message):
    environment = {name: value for name, value in os.environ.items() if name != "AVMLEDGER_DATA"}
    assert message in cli(*words, expect=2, env=environment).stderr
    assert [path.name for path in tmp_path.iterdir()] == [sales_file]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"splits": 0}, "--splits"),
        ({"level": 1}, "--level"),
        ({"level": 1.5}, "--level"),
        ({"group": "area:1,500"}, "plain numbers"),
        ({"level": "nan"}, "--level"),
        ({"model": "forrest"}, "did you mean 'forest'"),
        ({"method": "logs"}, "did you mean 'log'"),
        ({"regime": "area"}, "needs --area"),
        ({"regime": "forward", "date": None}, "needs --date"),
        ({"group": "distrikt"}, "did you mean 'district'"),
        ({"group": "district:3"}, "cannot be cut"),
        ({"group": "area:1,000"}, "plain numbers"),
        ({"group": "price:400000"}, "sale price"),
        ({"group": "dear", "derive": "dear=price > 400000"}, "sale price"),
        ({"derive": "per_metre=price / area"}, "--ignore per_metre"),
        ({"fsd": "area"}, "needs --valuation"),
        ({"profile": "vacant"}, "vacant-land"),
        ({"jobs": 0}, "--jobs"),
        ({"targte": "price"}, "did you mean 'target'"),
        ({"model": ["ols", "tree"]}, "run_all"),
    ],
)
def test_bad_options_are_refused(ledger, options, message):
    with pytest.raises(avmledger.InputError, match=message):
        ledger.run(made_up_sales(), **ROLES | options)
    assert not ledger.file.path.exists()


def test_a_file_and_its_frame_give_the_same_intervals(cli, ledger, sales_file):
    summary = strict_json(cli("run", sales_file, *ROLE_OPTIONS, "--level", "80%", "--json"))
    run = avmledger.run(made_up_sales(), ledger=ledger.file.path, level=0.8, **ROLES)
    ours, theirs = (each.intervals.drop(columns="run_id") for each in (run, ledger.get_run(1)))
    pd.testing.assert_frame_equal(ours, theirs)
    coverage = run.summary.set_index(["regime", "metric"]).loc["random", "coverage"]["mean"]
    assert summary["metrics"]["random"]["coverage"]["mean"] == pytest.approx(coverage)
    assert ledger.runs().dataset.tolist() == ["sales", "frame"]
    # The file's name is also a view's, so its table takes the dataset's number.
    assert len(ledger.sql("select * from sales_1")) == 300


def test_a_dry_run_records_nothing(cli, ledger, sales_file):
    shown = cli("run", sales_file, *ROLE_OPTIONS, "--where", "rooms > 2", "--dry-run").stdout
    n_kept = int((made_up_sales().rooms > 2).sum())
    assert f"300 rows read: {n_kept} used, {300 - n_kept} excluded" in shown
    assert not ledger.file.path.exists()


def test_unused_columns_never_reach_the_ledger(ledger):
    sales = made_up_sales().assign(buyer_name=[f"Private Person {i}" for i in range(300)])
    ledger.run(sales, splits=1, **ROLES)
    assert "buyer_name" not in ledger.sql("select * from frame").columns
    assert b"Private" not in ledger.file.path.read_bytes()


def test_each_model_and_method_is_a_run_on_the_same_splits(ledger):
    runs = ledger.run_all(
        made_up_sales(),
        model=["ols", "tree"],
        method=["absolute", "log"],
        splits=2,
        jobs=1,
        **ROLES,
    )
    assert [run.run_id for run in runs] == [1, 2, 3, 4]
    roles = ledger.sql("select count(distinct role) n from assignments group by split_no, sale_no")
    assert set(roles.n) == {1}
    assert len(ledger.sql("select * from datasets")) == 1


def test_every_method_verifies_replays_and_explains(cli, ledger):
    methods = ["absolute", "log", "normalized", "cqr", "cv-plus", "adaptive"]
    sales = made_up_sales(200)
    runs = ledger.run_all(sales, method=methods, splits=1, regime="random", jobs=1, **ROLES)
    for by in ("district", "value_band"):
        runs.append(ledger.run(sales, calibrate_by=by, level=0.8, splits=1, **ROLES))
    assert ledger.verify(replay=True).problems == []
    for run in runs:
        interval = run.intervals.iloc[0]
        story = cli("explain", interval.property_id, "--run", run.run_id, "--split", 0).stdout
        assert f"{interval.lower_bound:,.2f}".rstrip("0").rstrip(".") in story


@pytest.mark.parametrize("method", ["absolute", "log"])
def test_the_terms_of_an_explanation_add_up(ledger, method):
    sales = made_up_sales()
    sales.loc[::3, "area"] = np.nan
    run = ledger.run(sales, method=method, splits=1, **ROLES)
    for interval in run.intervals.head(6).itertuples():
        steps = run.explain(interval.property_id, split=0)["sales"][0]["steps"]
        total = sum(term["contribution"] for term in steps["terms"])
        assert (np.exp(total) if method == "log" else total) == pytest.approx(interval.valuation)
    with pytest.raises(avmledger.InputError, match="the nearest is '0000017'"):
        run.explain(17)


def test_rows_do_not_depend_on_the_number_of_jobs(tmp_path):
    digests = []
    for jobs in (1, 2):
        ledger = avmledger.Ledger(tmp_path / f"{jobs}.duckdb")
        ledger.run(made_up_sales(), model="forest", splits=2, jobs=jobs, **ROLES)
        ledger.run(made_up_sales(9000), splits=60, jobs=jobs, **ROLES)
        digests.append([json.loads(m) for m in ledger.sql("select * from entries").manifest])
    assert digests[0] == digests[1]


def test_an_own_estimator_is_replayed_only_when_handed_in(ledger):
    first = ledger.run(made_up_sales(), model=Ridge(), splits=1, jobs=1, **ROLES)
    again = ledger.run(made_up_sales(), model=Ridge(), splits=1, jobs=1, **ROLES)
    assert (first.is_new, again.is_new) == (True, False)
    assert "not replayed" in ledger.verify(replay=True).notes[0]
    assert ledger.verify(replay=True, models=[Ridge()])
    [problem] = ledger.verify(replay=True, models=[Ridge(alpha=50)]).problems
    assert "a refit moves each valuation by 4" in problem.detail


def test_an_infinite_threshold_shows_as_unbounded_everywhere(cli, ledger, tmp_path):
    made_up_sales(40).to_csv(tmp_path / "few.csv", index=False)
    words = ("run", "few.csv", *ROLE_OPTIONS, "--splits", 3)
    summary = strict_json(cli(*words, "--json", "--report", "few.html"))
    assert summary["metrics"]["random"]["mean_width"] == {
        "mean": "Infinity",
        "sd": None,
        "min": "Infinity",
        "max": "Infinity",
    }
    assert "unbounded" in cli(*words).stdout
    assert "unbounded" in (tmp_path / "few.html").read_text()
    thresholds = strict_json(cli("sql", "select distinct m, k, q from thresholds", "--json"))
    assert thresholds == [{"m": 8, "k": 9, "q": "Infinity"}]
    findings = ledger.get_run().findings
    assert set(findings[findings.topic == "coverage"].verdict) == {"unclear"}
    assert set(findings[findings.statistic == "unbounded"].verdict) == {"fails"}
    assert ledger.verify()


def test_names_with_quotes_and_sql_in_them_work(ledger):
    hostile = {"price": 'pri"ce', "district": "d'; drop table stored_runs; --", "area": "$1 ?"}
    sales = made_up_sales().rename(columns=hostile | {"rooms": "rowid"})
    run = ledger.run(sales, target='pri"ce', id="parcel", group=hostile["district"], splits=2)
    assert hostile["district"] in set(run.findings.dimension)
    assert run.explain("0000001")["sales"][0]["columns"]["$1 ?"] == sales["$1 ?"][0]
    assert ledger.verify(replay=True)


def test_forward_and_area_splits_keep_their_promises(ledger):
    ledger.run(made_up_sales(900), regime=["forward", "area"], area="district", **ROLES)
    spans = ledger.sql("select * from split_dates where regime = 'forward'").set_index("split_no")
    train, calibration, test = (
        spans[spans.role == role].sort_index() for role in ("train", "calibration", "test")
    )
    n_tested = len(ledger.sql("select * from intervals where regime = 'forward'"))
    assert abs(n_tested - 450) <= 45  # Half the sales, to within half a month.
    assert (test.first_sold_on.dt.month == test.last_sold_on.dt.month).all()
    assert (train.last_sold_on < calibration.first_sold_on).all()
    assert (calibration.last_sold_on < test.first_sold_on).all()
    mixed = ledger.sql(
        "select count(distinct role = 'test') as n from assignments join splits using (split_no) "
        "join frame using (sale_no) where regime = 'area' group by split_no, district"
    )
    assert mixed.n.tolist() == [1] * 16
    assert len(ledger.sql("select * from intervals where regime = 'area'")) == 900


def test_areas_of_unequal_size_are_pooled(ledger):
    sales = made_up_sales(1000).assign(town=np.minimum(np.arange(1000) // 50, 6))
    sales.loc[sales.town == 6, "price"] *= 1.3
    run = ledger.run(sales, regime="area", area="town", feature=["area", "district"], **ROLES)
    figures, tested = run.summary.set_index("metric")["mean"], run.intervals
    assert figures["coverage"] == pytest.approx(tested.covered.mean())
    assert figures["rmse"] == pytest.approx(((tested.price - tested.valuation) ** 2).mean() ** 0.5)
    assert set(run.findings.query("topic == 'ratio' and kind == 'all'").n_sales) == {1000}


def test_a_few_early_sales_do_not_start_the_forward_regime(ledger):
    sales = made_up_sales(900)
    sales["sold"] = np.datetime64("2024-01-01") + np.arange(900) % 90 * DAY
    sales.loc[:3, "sold"] = pd.date_range("2023-02-01", periods=4, freq="2MS")
    ledger.run(sales, regime="forward", **ROLES)
    assert ledger.sql("select * from splits").n_train.min() > 200


@pytest.mark.parametrize("form", ["u{}@example.org", "SURNAME{}, GIVEN", "John Surname{}"])
def test_people_stay_out_whatever_their_column_is_called(ledger, form):
    sales = made_up_sales().assign(other=[form.format(i % 40) for i in range(300)])
    assert "other" not in ledger.dry_run(sales, **ROLES)["dataset"]["options"]["features"]
