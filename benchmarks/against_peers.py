"""`avmledger run`, recording and sealing every row in a new ledger, against peers that record none.

python benchmarks/against_peers.py
"""

import json
import math
import sys
import tempfile
from pathlib import Path

from harness import AVMLEDGER, measure, medians, remove_ledger, write_market

PEER = [sys.executable, Path(__file__).with_name("peer.py")]
CASES = [(414, 6, 100, "csv", 9), (21_613, 18, 100, "csv", 7), (1_000_000, 20, 10, "parquet", 5)]


def row(folder, n_sales, n_features, n_splits, kind, repeats):
    path = write_market(Path(folder, f"market.{kind}"), n_sales, n_features)
    ours = [*AVMLEDGER, "run", path, "--target", "price", "--splits", n_splits]
    peers = {name: [*PEER, name, path, n_splits] for name in ("crepes", "mapie")}
    metrics = json.loads(measure([*ours, "--json"], folder)[2])["metrics"]["random"]
    for name, command in peers.items():
        for metric, theirs in json.loads(measure(command, folder)[2]).items():
            assert math.isclose(metrics[metric]["mean"], theirs, rel_tol=1e-9), (name, metric)
    seconds = medians({"ours": ours, **peers}, folder, repeats, lambda: remove_ledger(folder))
    times = " | ".join(f"{value:.2f} s" for value in seconds.values())
    ratio = min(seconds["crepes"], seconds["mapie"]) / seconds["ours"]
    return f"| {n_sales:,} × {n_features}, {kind} | {n_splits} | {times} | {ratio:.1f} |"


if __name__ == "__main__":
    print("| Sales × features | Splits | avmledger | crepes | MAPIE | Times faster |")
    print("|---|--:|--:|--:|--:|--:|")
    for case in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            print(row(scratch, *case), flush=True)
