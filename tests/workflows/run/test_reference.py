"""Published figures, and real markets audited as they are."""

import json

import duckdb
import numpy as np
import pandas as pd
import pytest
from crepes import WrapRegressor
from sklearn.linear_model import LinearRegression
from support import run_cli, strict_json

import avmledger

PUBLISHED = {
    ("random", "coverage"): (0.9051, 0.0464, 0.7229, 0.9880),
    ("random", "mean_width"): (25.0405, 3.1707, 20.2531, 35.8763),
    ("random", "mae"): (6.2481, 0.5633),
    ("random", "rmse"): (8.8590, 1.6418, 6.6638, 12.5598),
    ("date", "coverage"): (0.9157,),
    ("date", "mean_width"): (25.5468,),
    ("date", "mae"): (7.2496,),
    ("date", "rmse"): (9.1918,),
}


@pytest.fixture(scope="module")
def sindian(shared_data, tmp_path_factory):
    """A plain DuckDB client on a ledger that the command line wrote."""
    folder = tmp_path_factory.mktemp("sindian")
    run_cli("run", "sindian", cwd=folder)
    with duckdb.connect(folder / "avmledger.duckdb", read_only=True) as client:
        yield client


def test_sindian_gives_the_published_figures(sindian):
    rows = sindian.execute("select regime, metric, mean, sd, min, max from run_summary").fetchall()
    found = {(regime, metric): figures for regime, metric, *figures in rows}
    for key, published in PUBLISHED.items():
        assert tuple(round(figure, 4) for figure in found[key][: len(published)]) == published


def test_sindian_records_every_row(sindian):
    views = ("assignments", "calibration_scores", "intervals", "coefficients")
    counts = [sindian.execute(f"select count(*) from {view}").fetchone()[0] for view in views]
    assert counts == [41_814, 8383, 8383, 707]
    assert sindian.execute("select distinct m, k from thresholds").fetchall() == [(83, 76)]


def test_sindian_date_split(sindian):
    spans = sindian.execute(
        'select role, min("X1 transaction date"), max("X1 transaction date") '
        "from assignments join sindian using (sale_no) where split_no = 100 and role <> 'train' "
        "group by role order by role"
    ).fetchall()
    assert spans == [("calibration", 2013.25, 2013.4166667), ("test", 2013.4166667, 2013.5833333)]
    groups = sindian.execute(
        "select subgroup, n_sales, round(coverage, 4), round(mae, 4) from subgroup_metrics "
        "where regime = 'date' and dimension like '%MRT%' order by subgroup_no"
    ).fetchall()
    assert groups == [("up to 1000", 45, 0.9333, 7.0234), ("over 1000", 38, 0.8947, 7.5174)]
    law = sindian.execute(
        "select round(p_value, 4), round(83 * band_low), round(83 * band_high) from coverage_tests "
        "join split_bands using (run_id, regime) where regime = 'date' and dimension = 'all'"
    )
    assert law.fetchall() == [(0.6094, 67, 81)]


def test_neither_mrt_group_fails_coverage(sindian):
    verdicts = sindian.execute(
        "select verdict from findings where topic = 'coverage' and dimension like '%MRT%'"
    ).fetchall()
    assert len(verdicts) == 4
    assert ("fails",) not in verdicts


def test_every_sindian_interval_agrees_with_crepes(sindian, shared_data):
    sales = pd.read_csv(shared_data / "sindian.csv").to_numpy()
    features, price = sales[:, 1:7], sales[:, 7]
    orders = [np.random.default_rng(seed).permutation(414) for seed in range(100)]
    intervals = sindian.execute("select * from intervals order by split_no, sale_no").df()
    for split_no, order in enumerate([*orders, np.argsort(features[:, 0], kind="stable")]):
        train, calibration, test = order[:248], order[248:331], np.sort(order[331:])
        peer = WrapRegressor(LinearRegression(tol=1e-12).fit(features[train], price[train]))
        peer.calibrate(features[calibration], price[calibration])
        bounds = peer.predict_int(features[test], confidence=0.9 - 1e-12)
        ours = intervals[intervals.split_no == split_no]
        assert ours.sale_no.tolist() == (test + 1).tolist()
        np.testing.assert_allclose(ours[["lower_bound", "upper_bound"]], bounds, atol=1e-7)
        inside = (bounds[:, 0] <= price[test]) & (price[test] <= bounds[:, 1])
        assert ours.covered.tolist() == inside.tolist()


def test_king_county_fails_at_the_top(cli, ledger, shared_data):
    roles = ("--target", "price", "--id", "id", "--date", "date")
    summary = cli("run", shared_data / "kc_house_data.csv", *roles, "--splits", 10).stdout
    assert "--model ensemble --method adaptive" in summary
    assert ledger.sql("select count(*), sum(price) from sales").to_numpy().tolist() == [
        [21_613, 11_672_925_008]
    ]
    findings = strict_json(cli("check", "--topic", "coverage", "--json", expect=1))["findings"]
    [top] = [
        f for f in findings if f["regime"] == "random" and f["subgroup"].startswith("10 (over")
    ]
    assert top["verdict"] == "fails"
    assert top["estimate"] < 0.6
    straddling = ledger.sql(
        "select 1 from assignments join sales using (sale_no) where split_no < 10 "
        "group by split_no, property_id having count(distinct role) > 1"
    )
    assert straddling.empty


def test_the_whole_ames_file_audits_as_it_is(ledger, shared_data):
    run = ledger.run(shared_data / "AmesHousing.csv", target="SalePrice", id="PID", splits=3)
    assert ledger.sql("select n_sales from datasets").n_sales.item() == 2930
    assert run.split_metrics.coverage.between(0.85, 0.95).all()
    assert ledger.verify(replay=True)


def test_files_as_people_save_them(ledger, shared_data):
    folder = shared_data.parent / "inputs"
    figures = {}
    for case in json.loads((folder / "cases.json").read_text()):
        path = folder / case["file"]
        if "refuse" in case:
            with pytest.raises(avmledger.InputError) as refusal:
                ledger.run(path, **_keywords(case["options"]))
            assert all(word in str(refusal.value) for word in case["refuse"])
            if "then" not in case:
                continue
        run = ledger.run(path, splits=3, **_keywords(case["options"] + case.get("then", [])))
        found = ledger.sql(
            "select n_sales, n_excluded, sum(price), min(sold_on)::text, max(sold_on)::text "
            "from runs join datasets using (dataset_id) join sales using (dataset_id) "
            "where run_id = ? group by all",
            [run.run_id],
        )
        names = ("n_sales", "excluded", "price_sum", "first_sold", "last_sold")
        assert found.iloc[0].tolist() == [case[name] for name in names], case["file"]
        figures[case["file"]] = run.intervals.drop(columns="run_id")
        if case["same_figures_as_clean"]:
            pd.testing.assert_frame_equal(figures[case["file"]], figures["clean.csv"])


def _keywords(words):
    names = [word[2:].replace("-", "_") for word in words[::2]]
    return dict(zip(names, words[1::2], strict=True))
