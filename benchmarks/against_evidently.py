"""An audit of supplied values with its report, against Evidently's regression report.

Evidently needs pandas 2, and so Python 3.14, in an environment outside the repository:

python3.14 -m venv ../evidently && ../evidently/bin/pip install evidently "pandas<3"
python benchmarks/against_evidently.py ../evidently/bin/python
"""

import math
import os
import statistics
import sys
import tempfile
from pathlib import Path

from harness import AVMLEDGER, measure, measure_with_cpu, remove_ledger, write_market

N_SALES, N_TURNS = 21_613, 7
PEER = """
import sys, warnings, pandas
from evidently import DataDefinition, Dataset, Regression, Report
from evidently.presets import RegressionPreset
warnings.simplefilter("ignore")
roles = DataDefinition(regression=[Regression(target="price", prediction="value")])
found = Report([RegressionPreset()]).run(Dataset.from_pandas(pandas.read_csv(sys.argv[1]), roles))
found.save_html("peer.html")
print(*(m["value"]["mean"] for m in found.dict()["metrics"] if m["metric_name"].startswith("MAE")))
"""
MAE = "select mae from split_metrics where regime = 'supplied'"


def timed(command, folder):
    """Seconds on the clock, seconds of the processors, and what was printed."""
    cpu_seconds, seconds, _, output = measure_with_cpu(command, folder)
    return seconds, cpu_seconds, output


def main(peer_python, folder):
    path = write_market(Path(folder, "sales.csv"), N_SALES, 18, roles=True)
    roles = ["--target", "price", "--id", "parcel", "--date", "sold", "--valuation", "value"]
    commands = {
        "avmledger": [*AVMLEDGER, "run", path, *roles, "--report", "report.html"],
        "Evidently": [peer_python, "-c", PEER, path],
    }
    turns = {name: [] for name in commands}
    for _ in range(N_TURNS):
        remove_ledger(folder)
        for name, command in commands.items():
            turns[name].append(timed(command, folder))
    our_mae = measure([*AVMLEDGER, "sql", MAE, "--format", "csv"], folder)[2].split()[1]
    assert math.isclose(float(our_mae), float(turns["Evidently"][0][2]), rel_tol=1e-9)
    print("| | avmledger | Evidently | Times faster |\n|---|--:|--:|--:|")
    for i, label in enumerate(["Time", "Processor time"]):
        we, they = (statistics.median(turn[i] for turn in each) for each in turns.values())
        print(f"| {label} | {we:.2f} s | {they:.2f} s | {they / we:.1f} |")


if __name__ == "__main__":
    os.environ["DO_NOT_TRACK"] = "1"  # Turns off Evidently's telemetry.
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).absolute(), scratch)
