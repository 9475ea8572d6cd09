"""How long the pages of `browse` take to answer, over HTTP, on a million sales.

python benchmarks/browse.py [N_SALES]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numpy as np
from harness import AVMLEDGER, measure, write_market

ROLES = ["--target", "price", "--id", "parcel", "--date", "sold", "--group", "district"]
RUNS = {
    "Fitted, 10 splits": ["--ignore", "value", "--ignore", "fsd", "--splits", 10],
    "Supplied": ["--valuation", "value", "--fsd", "fsd", "--splits", 10],
}


def seconds(address):
    began = time.perf_counter()
    with build_opener(ProxyHandler({})).open(address) as answer:
        answer.read()
    return time.perf_counter() - began


def time_pages(url, run_id, n_sales):
    """No property is asked for twice, so nothing comes from memory."""
    ids = [f"{n:010}" for n in np.random.default_rng(run_id).choice(n_sales, 40, replace=False) + 1]
    run = f"{url}runs/{run_id}"
    pages = {
        "A property": [f"{run}/property?id={each}" for each in ids[:30]],
        "A search, and its property": [f"{url}find?run_id={run_id}&q={each}" for each in ids[30:]],
        "The groups, the first time": [f"{run}/groups"],
        "A group's misses": [f"{run}/groups/{n}?show=missed" for n in range(40, 45)],
        "All the misses": [f"{run}/groups/0?show=missed"],
        "The report, the first time": [run],
        "The report again": [run],
    }
    for name, addresses in pages.items():
        times = [seconds(address) for address in addresses]
        print(f"| {name} | {statistics.median(times):.2f} s | {max(times):.2f} s |", flush=True)


def main(folder, n_sales):
    market = write_market(folder / "market.parquet", n_sales, 20, roles=True, n_categories=50)
    for options in RUNS.values():
        measure([*AVMLEDGER, "run", market, *ROLES, *options], folder)
    command = [*AVMLEDGER, "browse", "--no-open", "--json"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = json.loads("".join(iter(server.stdout.readline, "}\n")) + "}")["url"]
            for run_id, name in enumerate(RUNS, 1):
                print(f"\n| {name} | Median | Slowest |\n|---|--:|--:|")
                time_pages(url, run_id, n_sales)
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
