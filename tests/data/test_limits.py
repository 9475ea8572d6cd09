"""Input past each stated limit is refused by a real process with little memory."""

import gzip
import resource

import duckdb
import pytest

MEMORY_CAP = 1024**3


def too_many_rows(path):
    duckdb.execute(f"copy (select 1 as price from range(20000001)) to '{path}' (format parquet)")


def too_many_lines(path):
    path.write_bytes(b"price,area\n" + b"1,2\n" * 20_000_001)


def too_many_columns(path):
    path.write_text("price," + ",".join(f"c{i}" for i in range(2000)) + "\n" + "1," * 2000 + "1\n")


def too_long_a_cell(path):
    path.write_text("price,area\n1," + "x" * 200_000 + "\n")


def too_many_categories(path):
    path.write_text("price,area\n" + "".join(f"{i + 9000},a{i}\n" for i in range(50_001)))


def unpacks_too_far(path):
    path.write_bytes(gzip.compress(b"price,area\n") + gzip.compress(b"1,2\n" * 2**22) * 256)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (too_many_rows, "20,000,000 rows"),
        (too_many_lines, "20,000,000 rows"),
        (too_many_columns, "2,000 columns"),
        (too_long_a_cell, "131,072 characters"),
        (too_many_categories, "50,000 categories"),
        (unpacks_too_far, "limit"),
    ],
)
def test_input_past_a_limit_is_refused_under_a_memory_cap(cli, tmp_path, write, message):
    def restrict():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))

    write(tmp_path / "sales")
    words = ("run", "sales", "--target", "price", "--feature", "area")
    assert message in cli(*words, expect=2, preexec_fn=restrict).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["sales"]
