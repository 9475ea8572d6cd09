"""Every command and the API, at three sizes and on awkward inputs.

python benchmarks/commands.py [sizes] [inputs] [history] [limits]
"""

import resource
import sys
import tempfile
from pathlib import Path

from harness import AVMLEDGER, measure, medians, remove_ledger, write_market

import avmledger

ROLES = ["--target", "price", "--id", "parcel", "--date", "sold"]
FITTED = [*ROLES, "--ignore", "value", "--ignore", "fsd"]
SUPPLIED = [*ROLES, "--valuation", "value", "--fsd", "fsd"]
SIZES = [(414, 6, 100, "csv"), (21_613, 18, 100, "csv"), (1_000_000, 20, 10, "parquet")]
PROPERTY = "0000000123"
ONE_PROPERTY = f"select * from intervals where property_id = '{PROPERTY}'"
BARE_TYPER = "import typer\ndef main(name: str = ''): pass\ntyper.run(main)"
API_RUN = """
import sys, time, duckdb, avmledger
sales = duckdb.execute(f"from '{sys.argv[1]}'").df().drop(columns=["value", "fsd"])
began = time.perf_counter()
avmledger.run(sales, target="price", id="parcel", date="sold", splits=int(sys.argv[2])).summary
print(time.perf_counter() - began)
"""
READING = {
    "`runs`": ["runs"],
    "`check`": ["check"],
    "`explain --split`": ["explain", PROPERTY, "--split", 0],
    "`sql`, one property": ["sql", ONE_PROPERTY],
    "`verify`": ["verify"],
    "`report`": ["report", "-o", "report.html"],
}


def seconds(folder, *words, repeats=3, before=lambda: None):
    return medians({"only": [*AVMLEDGER, *words]}, folder, repeats, before)["only"]


def new_run(folder, *words):
    return seconds(folder, "run", *words, before=lambda: remove_ledger(folder))


def sizes(folder):
    columns = []
    for n_sales, n_features, n_splits, kind in SIZES:
        path = write_market(folder / f"market.{kind}", n_sales, n_features, roles=True)
        remove_ledger(folder)
        api = float(measure([sys.executable, "-c", API_RUN, path, n_splits], folder)[2])
        times = {
            "`avmledger.run(frame).summary`": api,
            "`run --valuation --fsd`": new_run(folder, path, *SUPPLIED),
            "`run`": new_run(folder, path, *FITTED, "--splits", n_splits),
        }
        times |= {name: seconds(folder, *words) for name, words in READING.items()}
        times["`verify --replay`"] = seconds(folder, "verify", "--replay", repeats=1)
        times["`export`"] = seconds(folder, "export", f"export-{n_sales}", repeats=1)
        times["`signoff`"] = seconds(folder, "signoff", "--decision", "reject", repeats=1)
        columns.append(times)
    for name in columns[0]:
        yield name, " / ".join(f"{times[name]:.2f}" for times in columns) + " s"


def inputs(folder):
    for label, name, n_sales, n_categories, more in (
        ("21,613 sales in a workbook", "m.xlsx", 21_613, 0, []),
        ("21,613 sales, 70 categories", "m.csv", 21_613, 70, []),
        ("21,613 sales, 500 categories as groups", "m.csv", 21_613, 500, ["--group", "district"]),
        ("1,000,000 sales in CSV", "m.csv", 10**6, 0, ["--splits", 10]),
        (
            "1,000,000 sales, 500 categories as groups",
            "m.parquet",
            10**6,
            500,
            ["--group", "district", "--splits", 10],
        ),
    ):
        path = write_market(folder / name, n_sales, 18, roles=True, n_categories=n_categories)
        yield f"`run`, {label}", f"{new_run(folder, path, *FITTED, *more):.2f} s"


def history(folder):
    path = write_market(folder / "market.csv", 2930, 18, roles=True)
    ledger = avmledger.Ledger(folder / "avmledger.duckdb")
    roles = {"target": "price", "id": "parcel", "date": "sold", "ignore": ["value", "fsd"]}
    for i in range(199):
        ledger.run(path, level=0.7 + i / 1000, splits=20, **roles)
    times = {"`run`": seconds(folder, "run", path, *FITTED, "--splits", 20, repeats=1)}
    times |= {name: seconds(folder, *words, repeats=1) for name, words in READING.items()}
    for name, taken in times.items():
        yield f"{name}, 200 runs of 2,930 sales and 20 splits", f"{taken:.2f} s"


def limits(folder):
    helps = {"ours": [*AVMLEDGER, "--help"], "bare": [sys.executable, "-c", BARE_TYPER, "--help"]}
    taken = medians(helps, folder, 9)
    yield "`--help` / a bare Typer program's", f"{taken['ours']:.2f} / {taken['bare']:.2f} s"
    tenfold = []
    for n_sales in (100_000, 1_000_000):
        path = write_market(folder / "market.parquet", n_sales, 20, roles=True)
        tenfold.append(f"{new_run(folder, path, *FITTED, '--splits', 10):.2f}")
    yield "`run`, 100,000 / 1,000,000 sales, 10 splits", " / ".join(tenfold) + " s"
    for name, words in {"`run`": ["run", path, *FITTED], **READING}.items():
        if name == "`run`":
            remove_ledger(folder)
        taken, megabytes, _ = measure([*AVMLEDGER, *words], folder)
        # A child starts with this process's peak, so a lower one of its own cannot be seen.
        is_own_peak = megabytes > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024 + 1
        memory = f", {megabytes:,.0f} MB" * is_own_peak
        yield f"{name}, 1,000,000 sales, 100 splits", f"{taken:.2f} s{memory}"


if __name__ == "__main__":
    print("| Job | Time |\n|---|--:|")
    for part in (sizes, inputs, history, limits):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                for job, result in part(Path(scratch)):
                    print(f"| {job} | {result} |", flush=True)
