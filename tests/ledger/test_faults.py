"""Kills, full disks, Ctrl-C and company, on real processes and files."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from forked import Process
from support import COMMAND, ROLE_OPTIONS, ROLES, made_up_sales

import avmledger
from avmledger.ledger.connection import attach
from avmledger.outputs import file_hash

N_SALES, N_SPLITS = 3000, 60
RUN = ["run", "sales.csv", *ROLE_OPTIONS, "--splits", str(N_SPLITS)]
CHECKED = {}  # By the hashes of a ledger and its log: many faults leave the same bytes.
HOLDER = "import duckdb, sys; c = duckdb.connect(sys.argv[1], read_only=True); print(); input()"
# The real command line, but it reports on stdout when it begins and ends its entry.
ANNOUNCING = """
from avmledger.__main__ import main
from avmledger.ledger.writer import Writer

def announced(*arguments, append=Writer.append):
    print(flush=True)
    append(*arguments)
    print(flush=True)

Writer.append = announced
main()
"""
RESTRICTED = """
import resource
from avmledger.__main__ import main

resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))
main()
"""


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """A folder with sales and a one-run ledger, and how long writing a second run takes."""
    folder = tmp_path_factory.mktemp("start")
    made_up_sales(N_SALES).to_csv(folder / "sales.csv", index=False)
    avmledger.run(made_up_sales(50), ledger=folder / "avmledger.duckdb", splits=1, **ROLES)
    with writing(shutil.copytree(folder, tmp_path_factory.mktemp("timed") / "copy")) as process:
        began = time.monotonic()
        process.stdout.readline()
        seconds = time.monotonic() - began
        process.communicate()
    return folder, seconds


@pytest.fixture
def folder(start, tmp_path):
    return shutil.copytree(start[0], tmp_path, dirs_exist_ok=True)


def writing(folder):
    """A run, at the moment when it begins to write."""
    process = Process(["-c", ANNOUNCING, *RUN], folder)
    assert process.stdout.readline() == "\n", process.communicate()
    return process


def has_the_run(ledger):
    """Whether the run is there. The ledger must verify, and hold it whole or not at all."""
    files = tuple(map(file_hash, sorted(ledger.file.path.parent.glob("avmledger.duckdb*"))))
    if files not in CHECKED:
        assert ledger.verify().problems == []
        n_rows = ledger.sql("select count(*) as n from assignments where run_id = 2").n.item()
        assert n_rows in (0, N_SALES * (N_SPLITS + 1))
        CHECKED[files] = n_rows > 0
    return CHECKED[files]


@pytest.mark.parametrize("seed", range(30))
def test_a_killed_writer_leaves_the_run_whole_or_absent(start, folder, ledger, seed):
    with writing(folder) as process:
        time.sleep((seed + random.Random(seed).random()) / 30 * 1.2 * start[1])
        process.kill()
    had_it = has_the_run(ledger)
    if seed % 10 == 0:
        assert ledger.run(folder / "sales.csv", splits=N_SPLITS, **ROLES).is_new != had_it
        assert has_the_run(ledger)


@pytest.mark.parametrize("share", [0, 0.2, 0.4, 0.6, 0.8, 0.95])
def test_ctrl_c_says_truly_what_was_recorded(start, folder, ledger, share):
    with writing(folder) as process:
        time.sleep(share * start[1])
        process.send_signal(signal.SIGINT)
        _, said = process.communicate()
    assert "Traceback" not in said
    assert process.returncode in (0, 130, -signal.SIGINT)
    assert ("Nothing was recorded" in said) != has_the_run(ledger)


@pytest.mark.parametrize("room", [-500_000, 0, 300_000, 1_500_000, 3_000_000])
def test_a_full_disk_says_truly_what_was_recorded(folder, ledger, room):
    limit = ledger.file.path.stat().st_size + room
    with Process(["-c", RESTRICTED.format(limit), *RUN], folder) as process:
        _, said = process.communicate()
    assert "Traceback" not in said
    assert process.returncode == 3 or room > 300_000
    assert ("Nothing was recorded" in said) != has_the_run(ledger)


def test_a_disk_too_full_for_a_new_ledger_leaves_no_file(cli, tmp_path):
    def restrict():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    assert "Nothing was recorded" in cli("run", "--splits", 1, expect=3, preexec_fn=restrict).stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("is_new", [True, False])
def test_eight_runs_at_once_land_in_one_chain(folder, ledger, is_new):
    if is_new:
        ledger.file.path.unlink()
    processes = [Process(["-m", "avmledger", *RUN[:-1], str(n)], folder) for n in range(1, 9)]
    outputs = [process.communicate() for process in processes]
    assert [process.returncode for process in processes] == [0] * 8, outputs
    assert ledger.runs().run_id.tolist() == list(range(1, 10 - is_new))
    assert ledger.verify()
    assert sorted(path.name for path in folder.iterdir()) == ["avmledger.duckdb", "sales.csv"]


def test_threads_of_one_program_take_turns(ledger):
    def run(seed):
        return avmledger.run(made_up_sales(50, seed), ledger=ledger.file.path, splits=1, **ROLES)

    with ThreadPoolExecutor(3) as pool:
        assert sorted(each.run_id for each in pool.map(run, range(3))) == [1, 2, 3]
    assert ledger.verify()


def test_a_notebook_that_holds_the_file_is_named_and_waited_for(cli, folder, ledger):
    with Process(["-c", HOLDER, "avmledger.duckdb"], folder) as notebook:
        notebook.stdout.readline()
        impatient = {**os.environ, "AVMLEDGER_WAIT": "0.1"}
        refusal = cli("signoff", "--decision", "approve", expect=3, env=impatient).stderr
        assert "Nothing was recorded" in refusal
        with Process(["-m", "avmledger", *RUN], folder) as process:
            assert f"PID {notebook.pid}" in process.stderr.readline()
            notebook.communicate("\n")
            process.communicate()
    assert process.returncode == 0
    assert has_the_run(ledger)


@pytest.mark.parametrize("read_only", [True, False])
def test_the_same_program_holding_the_file_is_told_before_any_fitting(folder, ledger, read_only):
    class NoFitting(avmledger.listener.Listener):
        def progress(self, label, done, total):
            raise AssertionError("It began to fit.")

    with (
        duckdb.connect(ledger.file.path, read_only=read_only),
        pytest.raises(avmledger.InputError, match="close that connection"),
    ):
        avmledger.Ledger(ledger.file.path, NoFitting()).run(made_up_sales(), **ROLES)


def test_readers_are_not_shut_out_while_models_fit(cli, folder, ledger):
    shown = []

    class Peeking(avmledger.listener.Listener):
        def progress(self, label, done, total):
            if 0 < done < total:
                impatient = {**os.environ, "AVMLEDGER_WAIT": "0"}
                shown.append(cli("sql", "select count(*) from runs", env=impatient).stdout)

    peeked = avmledger.Ledger(ledger.file.path, Peeking())
    peeked.run(made_up_sales(), model="tree", splits=1, jobs=1, **ROLES)
    assert [text.split()[-1] for text in shown] == ["1"]


@pytest.mark.parametrize("name", ["what?.duckdb", "x" * 245 + ".duckdb"], ids=["mark", "long"])
def test_a_ledger_that_cannot_be_written_is_refused_before_the_file_is_read(tmp_path, name):
    with pytest.raises(avmledger.AvmledgerError, match="write"):
        avmledger.run("missing.csv", ledger=tmp_path / name, **ROLES)
    assert list(tmp_path.iterdir()) == []


def test_a_read_only_folder_is_refused_before_the_file_is_read(folder):
    # In a namespace of its own even root has only an owner's rights.
    command = ["unshare", "--user", *COMMAND, "run", "missing.csv", *ROLE_OPTIONS]
    folder.chmod(0o555)
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    folder.chmod(0o755)
    assert (done.returncode, "no permission" in done.stderr) == (3, True), done.stderr


@pytest.mark.parametrize(
    ("holder", "named"),
    [("", "another program"), ("\nFile is already open in \nC:\\duckdb.exe (PID 7)", "PID 7")],
)
def test_windows_waits_for_a_holder_in_any_language(folder, holder, named):
    path, waits = folder / "avmledger.duckdb", []
    said = "Der Prozess kann nicht auf die Datei zugreifen."
    errors = [duckdb.IOException(f'IO Error: Cannot open file "{path}": {said}{holder}')] * 2

    class HeldTwice:
        def execute(self, statement):
            if errors:
                raise errors.pop()

    attach(HeldTwice(), path, "write", 5, waits.append)
    assert (errors, len(waits)) == ([], 1) and named in waits[0]
