"""A full ratio study with intervals, against assesspy's statistics with its bootstrap intervals.

pip install assesspy
python benchmarks/ratio_study.py
"""

import json
import math
import statistics
import sys
import tempfile
from pathlib import Path

from harness import AVMLEDGER, measure, remove_ledger, write_market

N_SALES = 200_000
PEER = """
import json, sys, assesspy, pandas
sales = pandas.read_csv(sys.argv[1])
pair = sales["value"], sales["price"]
names = ("cod", "prd", "prb", "mki", "cod_ci", "prd_ci", "prb_ci")
print(json.dumps({name: getattr(assesspy, name)(*pair) for name in names}))
"""
STUDY = "select * from ratio_study where run_id = 1 and regime = 'supplied'"


def ours(folder, path):
    """The audit, recorded and sealed, and then the whole study with its subgroups."""
    remove_ledger(folder)
    roles = ["--target", "price", "--id", "parcel", "--date", "sold", "--group", "district"]
    auditing = measure([*AVMLEDGER, "run", path, *roles, "--valuation", "value"], folder)[0]
    reading, _, output = measure([*AVMLEDGER, "sql", STUDY, "--json"], folder)
    whole = {row["statistic"]: row["value"] for row in json.loads(output) if row["kind"] == "all"}
    return auditing + reading, whole


def main(folder):
    path = write_market(Path(folder, "roll.csv"), N_SALES, 3, roles=True, n_categories=70)
    our_times, their_times = [], []
    for _ in range(3):
        seconds, found = ours(folder, path)
        our_times.append(seconds)
        seconds, _, output = measure([sys.executable, "-c", PEER, path], folder)
        their_times.append(seconds)
        # MKI differs a little: tied prices share a rank here, so that row order does not matter.
        for name, tolerance in {"cod": 1e-9, "prd": 1e-9, "prb": 1e-9, "mki": 1e-3}.items():
            assert math.isclose(found[name], json.loads(output)[name], abs_tol=tolerance), name
    we, they = statistics.median(our_times), statistics.median(their_times)
    print("| Sales | avmledger | assesspy | Times faster |\n|---|--:|--:|--:|")
    print(f"| {N_SALES:,} | {we:.2f} s | {they:.1f} s | {they / we:.1f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
