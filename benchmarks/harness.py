"""Made-up markets of any size, and whole processes timed in turn."""

import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import numpy as np

AVMLEDGER = [str(Path(sys.executable).with_name("avmledger"))]


def write_market(path, n_sales, n_features, *, roles=False, n_categories=0, seed=0):
    """Numeric features and a price. `roles` adds an id, a date and a vendor's value and FSD."""
    generator = np.random.default_rng(seed)
    columns = {
        f"x{i}": generator.lognormal(3 + i % 4, 0.4, n_sales).round(i % 3)
        for i in range(n_features)
    }
    effects = sum(np.log(x) - np.log(x).mean() for x in columns.values()) / np.sqrt(n_features)
    worth = np.exp(12.7 + effects)
    columns["price"] = (worth * generator.lognormal(0, 0.15, n_sales)).round(-2)
    selected = ["*"]
    if roles:
        columns |= {"value": worth.round(-2), "fsd": generator.uniform(0.1, 0.2, n_sales).round(2)}
        selected += [
            "lpad(row_number() over ()::varchar, 10, '0') as parcel",
            "date '2021-01-01' + (hash(x0, price) % 1000)::integer as sold",
        ]
    if n_categories:
        selected += [f"'district ' || hash(x1, x2, price) % {n_categories} as district"]
    with duckdb.connect() as connection:
        connection.register("market", columns)
        query = f"select {', '.join(selected)} from market"
        if path.suffix == ".xlsx":
            connection.execute(query).df().to_excel(path, index=False)
        else:
            connection.execute(f"copy ({query}) to '{path}'")
    return path


def measure(command, folder):
    """One process's seconds, peak megabytes and output."""
    output = Path(folder, "output.txt")
    began = time.perf_counter()
    with output.open("w") as sink:
        process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=sink)
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    process.returncode = os.waitstatus_to_exitcode(status)
    # These exit 1 when a finding fails.
    assert process.returncode == 0 or {"check", "monitor"} & set(command), command
    return seconds, usage.ru_maxrss / 1024, output.read_text()


def measure_with_cpu(command, folder):
    """Its processor seconds, which other work on the machine hardly changes, and then `measure`."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    measured = measure(command, folder)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, *measured


def medians(commands, folder, repeats, before=lambda: None):
    """Each command's median seconds. They take turns, so that a slow minute hits them all."""
    seconds = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            before()
            seconds[name].append(measure(command, folder)[0])
    return {name: statistics.median(times) for name, times in seconds.items()}


def remove_ledger(folder):
    Path(folder, "avmledger.duckdb").unlink(missing_ok=True)
