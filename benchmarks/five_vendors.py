"""Five vendors' files to a cascade, against one vendor's audit.

python benchmarks/five_vendors.py [SALES]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import measure_with_cpu, remove_ledger
from vendors import quarter, strengths

COMMAND = [sys.executable, "-m", "avmledger"]
PLAN = 'data = "sales.csv"\ntarget = "price"\nid = "parcel"\ndate = "sold"\ngroup = "county"\n'
SUPPLIER = """
[[supplier]]
name = "Vendor {0}"
data = "vendor-{0}.csv"
valuation = "value"
fsd = "fsd"
valued_on = 2025-01-01
"""
MERGED = 'valuation = "a"\nfsd = "fsd"\nvalued_on = 2025-01-01\n'


def write_files(folder, n_sales):
    sales = quarter(np.vstack([strengths(0), strengths(1)])[:5], n_sales, names="abcde")
    sales[["parcel", "sold", "county", "price"]].to_csv(folder / "sales.csv", index=False)
    sales.assign(fsd=(0.12 * sales.difficulty).round(3))[
        ["parcel", "sold", "county", "price", "a", "fsd"]
    ].to_csv(folder / "merged.csv", index=False)
    (folder / "merged.toml").write_text(PLAN.replace("sales.csv", "merged.csv") + MERGED)
    for name in "abcde":
        own = sales.assign(value=sales[name], fsd=(0.12 * sales.difficulty).round(3))
        own = own[["parcel", "value", "fsd"]].sample(frac=1, random_state=0)
        own.to_csv(folder / f"vendor-{name}.csv", index=False)
    for plan, names in (("one", "a"), ("five", "abcde")):
        (folder / f"{plan}.toml").write_text(PLAN + "".join(map(SUPPLIER.format, names)))


def timed(folder, words):
    cpu, seconds, megabytes, _ = measure_with_cpu([*COMMAND, *words.split()], folder)
    print(f"{words}: {seconds:.1f} s, {cpu:.1f} s of CPU, {megabytes:,.0f} MB", flush=True)
    return seconds


def main(n_sales=500_000):
    with tempfile.TemporaryDirectory() as name:
        write_files(folder := Path(name), n_sales)
        merged = timed(folder, "run merged.toml")
        remove_ledger(folder)
        one = timed(folder, "run one.toml")
        remove_ledger(folder)
        five = timed(folder, "run five.toml")
        five += timed(folder, "cascade --by county --tiers 250000,500000 -o cascade.xlsx")
        print(f"From five files to a cascade takes {five / one:.1f} times one vendor's audit,")
        print(f"and {five / merged:.1f} times that of a vendor whose values are in the sales file.")
        timed(folder, "diff 1 2")
        timed(folder, "sample 1 --size 100 --by county")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
