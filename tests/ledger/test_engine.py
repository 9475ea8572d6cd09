"""DuckDB is started once for a ledger, and nothing of one use reaches the next."""

import subprocess
import sys

import duckdb
import pytest
from forked import Process
from support import ROLES, made_up_sales

import avmledger

FORKING = """
import multiprocessing, sys, avmledger

def count(_):
    return int(ledger.sql("select count(*) as n from runs").n[0])

ledger = avmledger.Ledger(sys.argv[1])
first = count(None)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(first, *pool.map_async(count, [0]).get(30), count(None))
"""


def engine_of(reader):
    return reader.value("select current_setting('temp_directory')")


def test_the_next_use_has_the_same_engine_with_nothing_left_in_it(small):
    def state(reader):
        settings = reader.rows("select name, value from duckdb_settings() order by name")
        made = reader.rows("from information_schema.tables where table_catalog <> 'ledger'")
        return engine_of(reader), settings, made

    with small.file.read() as reader:
        before = state(reader)
        reader.keep("regime_summary", [1])
        reader.execute("create temp view mine as select 1; set memory_limit = '300MB'")
        reader.execute("set preserve_insertion_order = false; set search_path = 'ledger'")
    with small.file.read() as reader:
        assert state(reader) == before
        assert before[2] == []


def test_an_engine_that_failed_is_not_used_again(small):
    with pytest.raises(avmledger.LedgerError), small.file.read() as reader:
        failed = engine_of(reader)
        reader.value("select error('no')")
    with small.file.read() as reader:
        assert engine_of(reader) != failed


def test_a_file_that_one_use_may_write_is_closed_to_the_next(small, tmp_path):
    with small.file.read(allowed=tmp_path / "out.csv") as reader:
        reader.execute(f"copy (select 1) to '{tmp_path}/out.csv' (use_tmp_file false)")
    for _ in range(2):
        with pytest.raises(avmledger.InputError, match="no other file"):
            small.sql(f"from '{tmp_path}/out.csv'")


def test_between_uses_others_can_write_and_their_rows_are_seen(ledger, tmp_path):
    ledger.run(made_up_sales(50), splits=1, **ROLES)
    count = "select count(*) as n from runs"
    assert ledger.sql(count).n[0] == 1
    with Process(["-m", "avmledger", "run", "--splits", "1"], tmp_path) as other:
        other.communicate(timeout=60)
    assert ledger.sql(count).n[0] == 2
    duckdb.connect(ledger.file.path).close()
    ledger.file.path.unlink()
    ledger.run(made_up_sales(60), splits=1, **ROLES)
    assert ledger.sql("select n_sales from datasets").n_sales.tolist() == [60]


def test_a_forked_child_can_read(small):
    command = [sys.executable, "-c", FORKING, small.file.path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == [str(len(small.runs()))] * 3, done.stderr
