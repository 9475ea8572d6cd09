import re

from avmledger.ledger.definitions import SQL_FOLDER


def test_no_window_counts_rows_through_a_filter():
    """DuckDB reads the whole frame again for each row, so the time grows with the square."""
    slow = re.compile(r"count\(\*\)\s+filter\s*\((?:[^()]|\([^()]*\))*\)\s+over\b")
    assert slow.search("count(*) filter (where abs(error) > 1)\n    over ()")
    sources = {path.name: path.read_text("utf-8") for path in SQL_FOLDER.rglob("*.sql")}
    assert "alarm_paths.sql" in sources
    assert [name for name, sql in sources.items() if slow.search(sql)] == []
