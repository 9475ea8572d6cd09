"""What a ledger's stored views give a plain DuckDB client, of whichever release is on the path.

python old_client.py LEDGER ROWS

The first call saves the rows in the file ROWS. A later one exits 1 if any view differs from them.
"""

import math
import pickle
import sys
from pathlib import Path

import duckdb


def is_same(one, other):
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(
            is_same(*pair) for pair in zip(one, other, strict=True)
        )
    if isinstance(one, float) and isinstance(other, float):
        return repr(one) == repr(other) or math.isclose(one, other, rel_tol=1e-7, abs_tol=1e-9)
    return one == other


def main(ledger, saved):
    with duckdb.connect(ledger, read_only=True) as client:
        views = client.execute("select view_name from duckdb_views() where not internal").fetchall()
        rows = {view: client.execute(f"from {view} order by all").fetchall() for (view,) in views}
    if not saved.exists():
        saved.write_bytes(pickle.dumps(rows))
        return
    expected = pickle.loads(saved.read_bytes())
    assert "findings" in expected
    if differing := [view for view in expected if not is_same(expected[view], rows[view])]:
        sys.exit(f"DuckDB {duckdb.__version__} gives other rows for {', '.join(differing)}.")
    print(f"DuckDB {duckdb.__version__} gives the same rows for {len(expected)} views.")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
