"""Each step of a validator's, an assessor's and a lender's job, at three sizes, timed once.

python benchmarks/jobs.py [vendors] [roll] [live] [SALES…]
"""

import sys
import tempfile
import time
from pathlib import Path

from five_vendors import PLAN, SUPPLIER, write_files
from harness import AVMLEDGER, measure
from live import market
from rolls import county

import avmledger

SIZES = (500, 20_000, 500_000)
ROLES = "--target price --id parcel --date sold"


def commands(folder, lines):
    for name, line in lines.items():
        yield name, measure([*AVMLEDGER, *line.split()], folder)[0]


def members(folder, names):
    """Those of the API's `Run`, in this process."""
    run = avmledger.Ledger(folder / "avmledger.duckdb").get_run(1)
    for name in names.split():
        began = time.perf_counter()
        getattr(run, name)
        yield f"`Run.{name}`", time.perf_counter() - began


def vendors(folder, n_sales):
    write_files(folder, n_sales)
    (folder / "two.toml").write_text(PLAN + "".join(map(SUPPLIER.format, "ab")))
    lines = {
        "`init`": "init sales.csv -o plan.toml",
        "`run`, two vendors' files": "run two.toml",
        "`check`, both": "check",
        "`diff`": "diff 1 2",
        "`cascade`": "cascade --by county --tiers 250000,500000 -o cascade.xlsx",
        "`sample`": "sample 1 --size 100 --by county",
        "`report`, both": "report -o report.html",
        "`verify --report`": "verify --report report.html",
        "`export`": "export exported",
    }
    yield from commands(folder, lines)
    yield from members(folder, "verdict findings accuracy cutoffs subgroup_metrics intervals")


def roll(folder, n_sales):
    """Four parcels to a sale."""
    parcels, sales = county(0, 4 * n_sales, n_sales, n_towns=min(70, n_sales // 50))
    parcels.to_csv(folder / "roll.csv", index=False)
    sales.to_csv(folder / "sales.csv", index=False)
    study = "--roll roll.csv --valuation value --prior prior --stratum kind --group town"
    lines = {
        "`run --roll`": f"run sales.csv {ROLES} {study}",
        "`check`": "check",
        "`report`": "report -o report.html",
        "`report`, a workbook": "report -o study.xlsx",
    }
    yield from commands(folder, lines)
    yield from members(folder, "ratio_study equalization trimmed_sales")


def live(folder, n_sales):
    """As many properties are valued, and then sold, as were audited."""
    market(n_sales, 2022, 0).to_csv(folder / "sales.csv", index=False)
    later = market(n_sales, 2023, 1)
    later.drop(columns=["price", "sold"]).to_csv(folder / "unsold.csv", index=False)
    later[["parcel", "sold", "price"]].to_csv(folder / "sold.csv", index=False)
    measure(
        [*AVMLEDGER, "run", "sales.csv", *ROLES.split(), "--group", "district", "--splits", 5],
        folder,
    )
    lines = {
        "`value`": "value unsold.csv --date 2023-01-01 -o issued.csv",
        "`settle`": "settle sold.csv",
        "`monitor`": "monitor",
        "`explain`": "explain 2023-0000123",
        "`correct`": "correct 4 --withdraw --property 2023-0000123 --reason mistaken",
        "`value --recalibrate`": "value unsold.csv --date 2024-01-01 --recalibrate",
        "`report`": "report -o report.html",
        "`verify`": "verify",
    }
    yield from commands(folder, lines)


def table(job, sizes):
    columns = []
    for n_sales in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(dict(job(Path(scratch), n_sales)))
    print(f"| {job.__name__.title()} | " + " | ".join(f"{n:,}" for n in sizes) + " |")
    print("|---|" + "--:|" * len(sizes))
    for name in columns[0]:
        cells = (f"{times[name]:.2f}" for times in columns)
        print(f"| {name} | {' | '.join(cells)} |")
    print(flush=True)


if __name__ == "__main__":
    every = (vendors, roll, live)
    for job in [each for each in every if each.__name__ in sys.argv] or every:
        table(job, [int(word) for word in sys.argv[1:] if word.isdigit()] or SIZES)
