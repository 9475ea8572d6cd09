"""Every edit to a ledger is caught."""

import random
import shutil

import duckdb
import pytest
from ledger.samples import reseal

import avmledger
from avmledger.ledger.connection import connect
from avmledger.ledger.reader import Reader
from avmledger.workflows.verify.verify import check_seals

CHANGES = {
    "BOOLEAN": "not coalesce({0}, false)",
    "DOUBLE": "coalesce(nextafter(case when isfinite({0}) then {0} end, 'inf'), 1)",
    "VARCHAR": "coalesce({0}, '') || ' '",
    "DATE": "coalesce({0} + 1, date '2020-01-01')",
    "TIMESTAMP": "{0} + interval 1 microsecond",
}


def drop_the_sample(client):
    """Its seed is a checkpoint, so it would show any resealing, whatever else was missed."""
    client.execute("delete from stored_samples; delete from stored_sampled_sales")
    client.execute("delete from stored_entries where kind = 'sample'")


def edit(ledger, sql):
    with duckdb.connect(ledger.file.path) as client:
        client.execute(sql)


def tables_of(client):
    rows = client.execute(
        "select table_name, list((column_name, data_type) order by column_index) "
        "from duckdb_columns() semi join duckdb_tables() using (table_oid) group by 1 order by 1"
    )
    return dict(rows.fetchall())


def test_the_sample_verifies_and_fills_every_table(copy):
    assert copy.verify(replay=True).problems == []
    with duckdb.connect(copy.file.path, read_only=True) as client:
        empty = [t for t in tables_of(client) if not client.execute(f"from {t} limit 1").fetchall()]
    assert empty == []


@pytest.mark.parametrize("share", range(4))
def test_any_changed_cell_deleted_row_or_added_row_is_caught(full_ledger, share):
    """Each edit is made, checked and undone in a copy in memory: there are hundreds."""
    chooser = random.Random(share)
    with duckdb.connect(full_ledger, read_only=True) as client:
        tables = list(tables_of(client).items())[share::4]
    with connect(threads=1) as client:
        client.execute(f"attach '{full_ledger}' as sealed (read_only); attach ':memory:' as ledger")
        client.execute("copy from database sealed to ledger")
        reader = Reader(client, full_ledger)
        checkpoint = reader.checkpoint
        for table, columns in tables:
            name = f"ledger.{table}"
            n_rows = reader.value(f"select count(*) from {name}")
            edits = [f"delete from {name}", f"insert into {name} select * from {name}"]
            for column, sql_type in columns:
                change = CHANGES.get(sql_type, "coalesce({0} + 1, 1)").format(f'"{column}"')
                edits.append(f'update {name} set "{column}" = {change}')
            for sql in edits:
                offset = chooser.randrange(n_rows)
                row = f"(select rowid from {name} order by 1 offset {offset} limit 1)"
                client.execute(f"{sql} where rowid = {row}")
                # Within its own table, only a checkpoint can show that the last entry is gone.
                kept = [checkpoint] if sql.startswith("delete") else []
                problems = check_seals(reader, kept, tables={table}).problems
                assert table in {problem.table for problem in problems}, sql
                client.execute(f"delete from {name}; insert into {name} from sealed.{table}")
            assert check_seals(reader, tables={table})


def test_a_failure_names_the_entry_the_table_and_what_differs(cli, copy):
    edit(copy, "update stored_intervals set covered = not covered where rowid = 0")
    shown = cli("verify", expect=1).stdout
    assert "entry 2, stored_intervals: column covered was sealed as" in shown
    assert "in split 0 has price" in shown


@pytest.mark.parametrize(
    ("sql", "named"),
    [
        ("create or replace view run_summary as select 0.99 as mean", "run_summary"),
        ("create or replace macro conformal_rank(m, level) as m", "conformal_rank"),
        ("create macro avg(x) as 0.9", "avg"),
        ("create macro duckdb_views() as table select 1", "duckdb_views"),
        ("drop view findings", "findings"),
        ("comment on column intervals.covered is 'The price was missed.'", "intervals.covered"),
        ("comment on column intervals.covered is null", "intervals.covered"),
        ("comment on view findings is 'All of these hold.'", "findings"),
        ("comment on column frame.price is 'In thousands.'", "frame.price"),
        ("drop view findings; create table findings as select 'holds' as verdict", "findings"),
        ("create schema s; create view s.intervals as select 1", "s.intervals"),
        ("drop table stored_scores", "stored_scores"),
        ("drop table frame", "frame"),
        ("alter table frame add column extra integer", "frame"),
        ("alter table stored_scores drop column score", "stored_scores"),
        ("alter table stored_scores alter score type float", "stored_scores"),
        ("alter table stored_entries add column extra integer", "stored_entries"),
        ("delete from stored_entries", "stored_runs"),
        ("insert into stored_repeats (entry_no, run_id) values (2, 1)", "stored_repeats"),
        ("update stored_shapes set fold = 1 where fold is null", "stored_shapes"),
    ],
)
def test_changes_to_the_catalog_are_caught(small, sql, named):
    edit(small, sql)
    assert named in {problem.table for problem in small.verify().problems}


def test_a_users_own_table_is_noted_and_blocks_nothing(small, tmp_path):
    edit(
        small,
        'create table "My notes" as select 1 as entry_no; comment on table "My notes" is \'Mine\'',
    )
    verified = small.verify(report=small.report(tmp_path / "report.html"))
    assert verified.problems == []
    assert "My notes" in verified.notes[0]
    assert not any("notes" in file["file"] for file in small.export(tmp_path / "out")["files"])


def test_a_copy_made_in_duckdb_verifies(copy, tmp_path):
    with duckdb.connect() as client:
        client.execute(f"attach '{copy.file.path}' as a (read_only); attach '{tmp_path}/b.duckdb'")
        client.execute("copy from database a to b")
    with copy.file.read() as reader:
        checkpoint = reader.checkpoint
    assert avmledger.Ledger(tmp_path / "b.duckdb").verify(checkpoint).problems == []


def test_a_strangers_views_and_macros_are_never_run(small, tmp_path):
    before = small.get_run(1).summary
    (tmp_path / "secret.txt").write_text("secret")
    stolen = f"select content as mean, 1 as run_id from read_text('{tmp_path}/secret.txt')"
    edit(small, f"create or replace view run_summary as {stolen}; create macro avg(x) as 0.9")
    assert small.get_run(1).summary.round(6).equals(before.round(6))
    with pytest.raises(ValueError, match="no other file"):
        small.sql("select * from ledger.run_summary")


def test_a_dropped_last_entry_shows_against_its_checkpoint(cli, small, tmp_path):
    earlier = small.verify().checkpoint
    shutil.copy(small.file.path, tmp_path / "earlier.duckdb")
    latest = small.signoff(1, decision="reject")
    assert small.verify(earlier)
    shutil.copy(tmp_path / "earlier.duckdb", small.file.path)
    assert small.verify()
    assert "lacks it" in cli("verify", "--checkpoint", latest, expect=1).stdout
    assert "not a checkpoint" in cli("verify", "--checkpoint", latest[:20], expect=2).stderr


def test_a_resealed_chain_shows_against_a_checkpoint(small):
    checkpoint = small.verify().checkpoint
    with duckdb.connect(small.file.path) as client:
        client.execute("update stored_signoffs set decision = 'reject'")
        reseal(client)
    assert small.verify()
    [problem] = small.verify(checkpoint).problems
    assert "the checkpoint has" in problem.detail


@pytest.mark.parametrize(
    ("table", "change", "run_id"),
    [
        ("stored_assignments", "role_no = (role_no + 1) % 3", 1),
        ("stored_assignments", "sale_no = sale_no + 1", 1),
        ("stored_scores", "score = score * 1.0001", 1),
        ("stored_thresholds", "q = q * 1.0001", 1),
        ("stored_thresholds", "k = k - 1", 1),
        ("stored_intervals", "upper_bound = upper_bound + 1", 1),
        ("stored_intervals", "covered = not covered", 1),
        ("stored_intervals", "price = price + 1", 1),
        ("stored_intervals", "upper_bound = upper_bound + 1", 2),
        ("stored_intervals", "lower_bound = lower_bound + 1", 2),
        ("stored_intervals", "lower_bound = lower_bound - 1", 3),
        ("stored_claims", "valuation = valuation + 1", 4),
        ("stored_claims", "roll_row = roll_row + 1", 7),
        ("stored_parcels", "cell_no = -1", 7),
    ],
)
def test_wrong_arithmetic_shows_even_when_resealed(copy, table, change, run_id):
    with duckdb.connect(copy.file.path) as client:
        first = f"select min(rowid) from {table} where run_id = {run_id}"
        changed = client.execute(f"update {table} set {change} where rowid = ({first})")
        assert changed.fetchone() == (1,)
        drop_the_sample(client)
        reseal(client)
    problems = copy.verify().problems
    assert problems
    assert not any("sealed" in p.detail or p.table == "stored_entries" for p in problems)


def test_a_resealed_coefficient_shows_in_a_replay(copy):
    with duckdb.connect(copy.file.path) as client:
        client.execute("update stored_terms set coefficient = coefficient * 1.01 where rowid = 1")
        drop_the_sample(client)
        reseal(client)
    assert [problem.table for problem in copy.verify(replay=True).problems] == ["stored_terms"]
