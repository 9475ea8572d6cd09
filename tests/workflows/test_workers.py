"""Fits on a real Dask cluster, on loopback."""

import json
import socket

import pytest
from distributed import Client
from forked import Process
from support import ROLES, made_up_sales

import avmledger
from avmledger.listener import Listener

DASK = ["-m", "dask"]
LOCAL = ["--host", "127.0.0.1", "--no-dashboard"]


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and its two workers' processes."""
    found_at = ["--scheduler-file", str(tmp_path / "scheduler.json")]
    local = [*LOCAL, "--dashboard-address", "127.0.0.1:0", *found_at]
    processes = [Process([*DASK, "scheduler", "--port", "0", *local], tmp_path)]
    worker = [*DASK, "worker", "--nthreads", "1", "--no-nanny", *local]
    processes += [Process(worker, tmp_path) for _ in range(2)]
    try:
        with Client(scheduler_file=found_at[1], set_as_default=False, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, processes[1:]
    finally:
        for process in processes:
            with process:
                process.kill()


def manifests(ledger):
    return [json.loads(text) for text in ledger.sql("select * from entries").manifest]


def test_a_cluster_that_loses_a_worker_gives_the_same_rows(cluster, tmp_path):
    address, workers = cluster

    class Killing(Listener):
        def progress(self, label, done, total):
            if done == 3:
                workers[0].kill()
                workers[0].wait()

    local = avmledger.Ledger(tmp_path / "local.duckdb")
    remote = avmledger.Ledger(tmp_path / "remote.duckdb", Killing())
    options = {"model": "tree", "method": "log", "splits": 24, **ROLES}
    local.run(made_up_sales(), jobs=1, **options)
    remote.run(made_up_sales(), scheduler=address, **options)
    assert workers[0].returncode == -9
    comparing = {"model": ["ols", "tree"], **ROLES}
    avmledger.compare(made_up_sales(), ledger=local.file.path, jobs=1, **comparing)
    avmledger.compare(made_up_sales(), ledger=remote.file.path, scheduler=address, **comparing)
    assert manifests(remote) == manifests(local)


def test_an_unreachable_scheduler_gets_a_quick_clear_error(cli, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        said = cli("run", "--scheduler", address, expect=3, timeout=60).stderr
    assert f"No Dask scheduler answers at {address}" in said
    assert list(tmp_path.iterdir()) == []
