"""`--model ensemble --method adaptive` out of time, on King County, Ames and Sindian.

    AVMLEDGER_DATA=FOLDER python benchmarks/moving_market.py

Prints a Markdown table from real ledgers, and exits 1 if King County misses a target.
"""

import os
import sys
import tempfile
from pathlib import Path

import avmledger
from avmledger.wording import amount

LEAST_COVERAGE = 0.89
MOST_SCORES = {"forward": 350_000, "date": 375_000}
MARKETS = {
    "King County": ("kc_house_data.csv", {"target": "price", "id": "id", "date": "date"}),
    "Ames": (
        "AmesHousing.csv",
        {
            "target": "SalePrice",
            "id": "PID",
            "ignore": "Order",
            "derive": ['sold=make_date("Yr Sold"::integer, "Mo Sold"::integer, 1)'],
            "date": "sold",
        },
    ),
    "Sindian": ("sindian.csv", {}),
}


def main() -> int:
    print("| Market | Regime | Coverage | Score | The run |\n|---|---|--:|--:|---|")
    is_met = True
    for name, (file, options) in MARKETS.items():
        with tempfile.TemporaryDirectory() as folder:
            ledger = avmledger.Ledger(Path(folder) / "avmledger.duckdb")
            run = ledger.run(
                Path(os.environ["AVMLEDGER_DATA"]) / file,
                model="ensemble",
                method="adaptive",
                regime=list(MOST_SCORES),
                jobs=1,
                **options,
            )
            verdict = run.verdict
            summary = ledger.sql("select * from regime_summary")
            means = summary.pivot(index="regime", columns="metric", values="mean")
            for regime, row in means.iterrows():
                figures = f"{row.coverage:.3f} | {amount(row.interval_score)}"
                print(f"| {name} | `{regime}` | {figures} | {verdict} |", flush=True)
                if name == "King County":
                    is_met &= row.coverage >= LEAST_COVERAGE and verdict == "holds"
                    is_met &= row.interval_score < MOST_SCORES[regime]
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
