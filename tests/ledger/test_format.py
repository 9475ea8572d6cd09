"""The file format: its specification, its past and its future."""

import duckdb
import numpy as np
import pytest
from ledger.samples import column_digest, reseal, unpack_released
from support import ROLES, made_up_sales

from avmledger.ledger.definitions import FORMAT_VERSION, Definition, released
from avmledger.ledger.install import add_comments
from avmledger.ledger.part import Part, Staging

# Each released format, with its checkpoint and its number of runs.
FIXTURES = [
    (1, "8:4e126e74ab0fd172e8143349979a0dd91042a41e2b6a289be9eeb265d61cd488", 4),
    (2, "19:ffeb3eef911c89aab824906c9a3990f1fda0780d0a47d080270e2773efeacf0c", 7),
]


def test_the_written_specification_gives_the_same_digests(copy):
    checkpoint = copy.verify().checkpoint
    with duckdb.connect(copy.file.path) as client:
        assert reseal(client) == checkpoint


def test_batches_and_spilling_change_neither_digests_nor_rows(tmp_path):
    values = np.array([1.5, np.nan, -0.0, np.inf, 2.0])
    part = Part("stored_claims", Staging(tmp_path, budget_bytes=20))
    for batch in (values[:2], values[2:3], values[3:]):
        part.add({"valuation": batch})
    assert part.digests() == {"valuation": column_digest([1.5, None, 0.0, np.inf, 2.0], "double")}
    np.testing.assert_array_equal(
        np.concatenate([b["valuation"].copy() for b in part.batches()]), values
    )
    assert list(tmp_path.iterdir()) == []


def test_every_format_has_a_fixture():
    assert [number for number, *_ in FIXTURES] == [*range(1, FORMAT_VERSION + 1)]


@pytest.mark.parametrize(("number", "checkpoint", "n_runs"), FIXTURES, ids=lambda x: str(x)[:2])
def test_a_released_ledger_opens_verifies_and_grows(ledger, number, checkpoint, n_runs):
    unpack_released(number, ledger)
    assert ledger.verify(checkpoint).problems == []
    methods = ledger.sql("select method from runs order by run_id").method.tolist()
    assert (len(methods), methods[:4]) == (n_runs, ["absolute", "cv-plus", "cqr", "log"])
    assert len(ledger.runs()) == n_runs and len(ledger.get_run(1).intervals) == 72
    later = made_up_sales(5, seed=2).assign(parcel=[*"abcde"], sold="2023-04-01")
    ledger.value(later, run=2, date="2023-03-01")
    assert ledger.settle(later, run=2).outcome.tolist() == ["scored"] * 5
    ledger.run(made_up_sales(seed=9), splits=1, **ROLES)
    assert ledger.verify(checkpoint).problems == []


def test_a_report_leaves_a_ledger_of_an_earlier_format_as_it_is(ledger, tmp_path):
    unpack_released(1, ledger)
    assert ledger.report(tmp_path / "old.html").stat().st_size > 0
    assert len(ledger.sql("from entries")) == 8  # Sealing it would lock the older release out.


def test_format_1_runs_are_judged_by_the_new_rules_and_keep_their_signoffs(ledger):
    unpack_released(1, ledger)
    with duckdb.connect(ledger.file.path, read_only=True) as client:
        signed = client.execute("select * from signed_findings order by all").df()
        old = client.execute("select fails_above, holds_up_to from runs order by run_id").df()
    ledger.run(made_up_sales(seed=9), splits=1, **ROLES)
    assert ledger.sql("select * from signed_findings order by all")[list(signed)].equals(signed)
    standards = ledger.sql("select * from run_standards order by run_id")
    assert standards[list(old)][:4].equals(old)
    # The defaults that stand in for what was not recorded are those that a new run records.
    defaults = standards.drop(columns=["run_id", *old, "level"]).filter(regex="^(max|min|.*margin)")
    assert len(defaults.drop_duplicates()) == 1
    binding = ledger.sql(
        "select profile, string_agg(topic, ' ' order by topic) as topics from topic_verdicts "
        "inner join run_profiles using (run_id) where is_binding and topic <> 'live' "
        "group by run_id, profile order by run_id"
    )
    fitted = ["intervals", "bounds coverage width"]
    vendor = ["lender", "accuracy availability bounds coverage fairness timing width"]
    assert binding.to_numpy().tolist() == [fitted, fitted, fitted, vendor, fitted]


def test_a_ledger_with_fewer_tables_and_columns_is_read_and_then_upgraded(ledger):
    ledger.run(made_up_sales(), splits=1, **ROLES)
    with duckdb.connect(ledger.file.path) as client:
        client.execute(
            """
            drop view signoffs; drop table stored_signoffs;
            delete from stored_definitions where name in ('signoffs', 'stored_signoffs');
            alter table stored_shapes drop column fold;
            update stored_definitions set source = replace(source, 'shape.fold', 'null as fold');
            update stored_definitions set source = replace(source, e'    fold integer,\\n', '')
            where name = 'stored_shapes';
            """
        )
        [(source,)] = client.execute(
            "select source from stored_definitions where name = 'calibration_scores'"
        ).fetchall()
        client.execute(source.replace("create view", "create or replace view"))
        sealed = client.execute("select name, kind, source from stored_definitions").fetchall()
    with duckdb.connect() as client:
        client.execute(f"attach '{ledger.file.path}' as ledger; use ledger")
        add_comments(client, {row[0]: Definition(*row) for row in sealed})
        checkpoint = reseal(client, lambda manifest: manifest.update(definitions="older"))
    before = ledger.file.path.read_bytes()
    old = ledger.verify(checkpoint)
    assert (old.problems, old.notes) == ([], ["The views in the file come from another release."])
    assert ledger.sql("select * from signoffs").empty
    assert ledger.file.path.read_bytes() == before

    ledger.signoff(decision="approve")
    new = ledger.verify(checkpoint)
    assert (new.problems, new.notes) == ([], [])
    kinds = ledger.sql("select kind from entries order by entry_no").kind.tolist()
    assert kinds == ["definitions", "run", "definitions", "signoff"]


def test_no_macro_has_a_with_clause_which_duckdb_1_4_0_cannot_read():
    macros = [found for found in released().values() if found.kind == "macro"]
    assert macros
    assert [macro.name for macro in macros if "with" in macro.statement.split()] == []


def newer(path):
    with duckdb.connect(path) as client:
        reseal(client, lambda manifest: manifest.update(format=FORMAT_VERSION + 1))


def foreign(path):
    path.unlink()
    with duckdb.connect(path) as client:
        client.execute("create table mine as select 1 as one")


def scrambled(path):
    data = path.read_bytes()
    path.write_bytes(data[:12_288] + bytes(byte ^ 1 for byte in data[12_288:]))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (newer, "upgrade avmledger"),
        (foreign, "not an avmledger ledger"),
        (scrambled, "cannot be opened"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "cannot be opened"),
        (lambda path: path.write_text("price\n1\n"), "cannot be opened"),
    ],
)
def test_a_file_that_is_no_ledger_of_ours_is_refused_untouched(cli, small, spoil, message):
    spoil(small.file.path)
    before = small.file.path.read_bytes()
    for words in (["run", "--splits", 1], ["signoff", "--decision", "approve"], ["verify"]):
        assert message in cli(*words, expect=3).stderr
    assert small.file.path.read_bytes() == before
    assert list(small.file.path.parent.iterdir()) == [small.file.path]
