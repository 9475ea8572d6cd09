"""`sql`, `schema` and `export`: reading the ledger, and nothing else."""

import csv
import hashlib
import json
import re
import shutil
from pathlib import Path

import duckdb
import pytest
from support import ROLE_OPTIONS, made_up_sales, run_cli, strict_json

import avmledger
from avmledger.workflows.query import cookbook

DOCS = Path(__file__).parents[3] / "docs"
COOKBOOK = re.findall(r"## (.*?)\n[^#]*?```sql\n(.*?)```", (DOCS / "cookbook.md").read_text(), re.S)
PUBLIC_COLUMNS = {
    "datasets": "dataset_id name sha256 n_sales n_excluded",
    "sales": "dataset_id sale_no source_row property_id sold_on price",
    "exclusions": "dataset_id source_row reason",
    "runs": "run_id dataset_id model method level settings environment recorded_at",
    "splits": "run_id split_no regime seed n_train n_calibration n_test",
    "assignments": "run_id split_no sale_no role",
    "coefficients": "run_id split_no term train_mean train_sd coefficient",
    "calibration_scores": "run_id split_no sale_no valuation score",
    "thresholds": "run_id split_no m k q",
    "intervals": "run_id split_no regime sale_no property_id price valuation lower_bound "
    "upper_bound covered",
    "split_metrics": "run_id split_no regime n_test coverage mean_width mae rmse interval_score",
    "run_summary": "run_id regime metric mean sd min max",
    "subgroup_metrics": "run_id regime dimension subgroup n_sales coverage mean_width mae",
    "findings": "run_id regime topic dimension subgroup n_sales estimate verdict",
    "ratio_study": "run_id regime split_no dimension subgroup statistic value ci_low ci_high "
    "verdict",
    "cv_scores": "comparison_id model params is_best fold score",
    "model_comparison": "comparison_id model cv_mean cv_sd test_score",
    "anova": "comparison_id scope f f_critical p_value",
    "valuations": "run_id property_id valued_on valuation lower_bound upper_bound sold_on price "
    "covered",
    "entries": "entry_no kind recorded_at recorded_by digest previous_digest",
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sql")
    sales = made_up_sales(100).replace({"district": {"North": "=1+1", "Harbour": "@x\x1b[2J"}})
    sales.to_csv(folder / "sales.csv", index=False)
    run_cli("run", "sales.csv", *ROLE_OPTIONS, "--splits", 2, cwd=folder)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path, dirs_exist_ok=True)


@pytest.fixture(scope="module")
def ames(tmp_path_factory):
    ledger = avmledger.Ledger(tmp_path_factory.mktemp("ames") / "avmledger.duckdb")
    ledger.run("ames", splits=10)
    return ledger


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_public_views_and_all_their_columns_carry_comments(folder):
    with duckdb.connect(folder / "avmledger.duckdb", read_only=True) as client:
        columns = client.execute(
            "select view_name, column_name, v.comment, c.comment from duckdb_views() v "
            "join duckdb_columns() c on view_name = table_name where not v.internal"
        ).fetchall()
    assert [row[:2] for row in columns if not all(row)] == []
    present = {row[:2] for row in columns}
    promised = {(view, name) for view, names in PUBLIC_COLUMNS.items() for name in names.split()}
    assert promised <= present


def test_schema_explains_views_and_columns(cli, folder):
    assert "One row per test sale in a split" in cli("schema").stdout
    assert "The k-th smallest score" in cli("schema", "thresholds").stdout
    assert "did you mean 'intervals'" in cli("schema", "interval", expect=2).stderr


@pytest.mark.parametrize("question", COOKBOOK, ids=lambda question: question[0])
def test_each_cookbook_query_answers(ames, question):
    answer = ames.sql(question[1])
    assert not answer.empty
    assert answer.notna().any().all()


def test_the_page_and_the_sql_box_have_the_same_questions(ames):
    """Their home is sql/cookbook.toml."""
    with ames.file.read() as reader:
        asked = cookbook.questions(reader, 1)
    page = (DOCS / "cookbook.md").read_text()
    sections = [
        "\n\n".join(filter(None, [f"## {q['title']}", q["note"], f"```sql\n{q['sql']}```\n"]))
        for q in asked
    ]
    assert page[page.index("## ") :] == "\n".join(sections)


def test_the_cookbook_agrees_with_the_views(ames):
    assert len(COOKBOOK) >= 12
    queries = dict(COOKBOOK)
    setter = ames.sql(queries["Which calibration sale set q?"])
    assert (setter.price - setter.valuation).abs().tolist() == setter.q.tolist()
    redone = ames.sql(queries["Can I recompute a threshold myself?"])
    assert redone.recorded.tolist() == redone.recomputed.tolist()


@pytest.mark.parametrize(
    "query",
    [
        "delete from ledger.stored_intervals",
        "select 1; drop view ledger.intervals",
        "with gone as (delete from ledger.stored_sales returning *) select * from gone",
        "copy (select 1) to 'leak.csv'",
        "with x as (copy (select 1) to 'leak.csv') select * from x",
        "with x as (copy (select 1) to 'avmledger.duckdb') select * from x",
        "explain analyze copy (select 1) to 'leak.csv'",
        "select * from read_csv('sales.csv')",
        "select * from 'sales.csv'",
        "select * from glob('*')",
        "attach 'other.duckdb'",
        "set enable_external_access = true",
        "",
    ],
)
def test_a_query_changes_nothing_and_reads_no_other_file(ledger, folder, query, monkeypatch):
    monkeypatch.chdir(folder)
    before = contents(folder)
    with pytest.raises(avmledger.InputError):
        ledger.sql(query)
    assert contents(folder) == before


@pytest.mark.parametrize(
    "words",
    [
        ("sql", "select 1", "-o", "avmledger.duckdb"),
        ("sql", "select 1", "-o", "avmledger.duckdb.wal"),
        ("sql", "select 1", "-o", "link.csv"),
        ("sql", "select 1", "-o", "sales.csv"),
        ("sql", "-f", "query.sql", "-o", "query.sql"),
        ("sql", "select nothing", "-o", "query.sql"),
        ("report", "-o", "sales.csv"),
        ("run", "sales.csv", *ROLE_OPTIONS, "--report", "sales.csv"),
        ("export", "."),
    ],
)
def test_no_output_overwrites_the_ledger_or_an_input(cli, folder, words):
    (folder / "link.csv").symlink_to("avmledger.duckdb")
    (folder / "query.sql").write_text("select 1")
    before = contents(folder)
    cli(*words, expect=2)
    assert contents(folder) == before


def test_text_stays_text_in_a_spreadsheet_and_a_terminal(cli, folder):
    query = 'select distinct district as "+name", -1.5 as n from sales_1 order by 1 limit 2'
    cli("sql", query, "-o", "out.csv")
    rows = list(csv.reader((folder / "out.csv").open()))
    assert rows == [["'+name", "n"], ["'=1+1", "-1.5"], ["'@x\x1b[2J", "-1.5"]]
    assert "\x1b" not in cli("sql", query).stdout


def test_queries_come_from_stdin_and_go_to_parquet(cli, folder):
    query = "select count(*) as n from intervals; -- all of them"
    assert strict_json(cli("sql", "-", "--format", "json", input=query)) == [{"n": 60}]
    cli("sql", query, "-o", "out.parquet")
    assert duckdb.execute(f"from '{folder}/out.parquet'").fetchall() == [(60,)]


def test_export_writes_parquet_that_matches_its_manifest(cli, ledger, folder):
    cli("export", "out")
    manifest = json.loads((folder / "out/manifest.json").read_text())
    assert manifest["checkpoint"] == ledger.get_run().checkpoint
    rows = {}
    for listed in manifest["files"]:
        path = folder / "out" / listed["file"]
        assert hashlib.sha256(path.read_bytes()).hexdigest() == listed["sha256"]
        [(rows[path.stem],)] = duckdb.execute(f"select count(*) from '{path}'").fetchall()
        assert rows[path.stem] == listed["rows"]
        types = duckdb.execute(f"select converted_type from parquet_schema('{path}')").fetchall()
        assert not [kind for (kind,) in types if str(kind).startswith("UINT")]
    assert set(rows) >= {*PUBLIC_COLUMNS, "sales_1"}
    assert (rows["assignments"], rows["intervals"]) == (300, 60)
