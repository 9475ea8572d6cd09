"""How long the pages of `browse` take to answer, over HTTP, on a million sales.

python benchmarks/browse.py [N_SALES [SPLITS]]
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
import psutil
from harness import AVMLEDGER, measure, write_market

ROLES = ["--target", "price", "--id", "parcel", "--date", "sold", "--group", "district"]


def seconds(address, server):
    """By the clock, and of the server's processor time on all cores together."""
    began, used = time.perf_counter(), sum(server.cpu_times()[:2])
    with build_opener(ProxyHandler({})).open(address) as answer:
        answer.read()
    return time.perf_counter() - began, sum(server.cpu_times()[:2]) - used


def time_pages(url, server, n_sales):
    """No property is asked for twice."""
    ids = [f"{n:010}" for n in np.random.default_rng(0).choice(n_sales, 40, replace=False) + 1]
    run = f"{url}runs/1"
    pages = {
        "The runs, the first time": [url],
        "A property": [f"{run}/property?id={each}" for each in ids[:30]],
        "A search, and then its property": [f"{url}find?q={each}" for each in ids[30:]],
        "The groups, the first time": [f"{run}/groups"],
        "A group's misses": [f"{run}/groups/{n}?show=missed" for n in range(40, 45)],
        "All the misses": [f"{run}/groups/0?show=missed"],
        "The report, the first time": [run],
        "The report again": [run],
    }
    print("| Page | Median | Slowest | Processor, median | Slowest |\n|---|--:|--:|--:|--:|")
    for name, addresses in pages.items():
        times = zip(*(seconds(address, server) for address in addresses), strict=True)
        cells = [f"{pick(each):.2f} s" for each in times for pick in (statistics.median, max)]
        print(f"| {' | '.join([name, *cells])} |", flush=True)


def main(folder, n_sales=1_000_000, n_splits=100):
    market = write_market(folder / "market.parquet", n_sales, 20, roles=True, n_categories=50)
    ignored = ["--ignore", "value", "--ignore", "fsd"]
    measure([*AVMLEDGER, "run", market, *ROLES, *ignored, "--splits", n_splits], folder)
    command = [*AVMLEDGER, "browse", "--no-open", "--json"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = json.loads("".join(server.stdout.readline() for _ in range(4)))["url"]
            time_pages(url, psutil.Process(server.pid), n_sales)
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), *map(int, sys.argv[1:]))
