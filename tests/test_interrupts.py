"""Stopping a command stops all of it."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import COMMAND

# Ctrl-C arrives while a module is imported, and the library turns it into its own error.
IMPORTING = """
import os, signal, sys

module, sys.argv[1] = sys.argv[1], "run"

class Pressing:
    def find_spec(self, name, *_):
        if name == module:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise KeyboardInterrupt if name == "typer" else ImportError("failed to start")

sys.meta_path.insert(0, Pressing())
from avmledger.__main__ import main
main()
"""
ENDLESS = """
import os, pathlib, time
from sklearn.linear_model import Ridge

class Endless(Ridge):
    def fit(self, *data):
        pathlib.Path(f"{os.getpid()}.pid").touch()
        time.sleep(300)
"""


def soon(is_so):
    deadline = time.monotonic() + 60
    while not is_so() and time.monotonic() < deadline:
        time.sleep(0.05)
    return is_so()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("module", ["typer", "duckdb", "jinja2"])
def test_ctrl_c_exits_130_whatever_it_interrupts(tmp_path, module):
    done = subprocess.run(
        [sys.executable, "-c", IMPORTING, module], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, "Traceback" in done.stderr) == (130, False), done.stderr


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_workers_end_with_their_command(tmp_path, sent, code):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("workers need two cores")
    (tmp_path / "endless.py").write_text(ENDLESS)
    command = [*COMMAND, "run", "--model", "endless:Endless", "--splits", "2", "--jobs", "2"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        assert soon(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
        process.send_signal(sent)
    assert process.returncode == code
    assert soon(lambda: not any(is_running(path.stem) for path in tmp_path.glob("*.pid")))
