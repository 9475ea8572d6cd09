"""Made-up sales, and the command line as a process."""

import json
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from forked import Process
from typer.testing import CliRunner

from avmledger.arrays import DAY
from avmledger.cli import new_app

DOCS = Path(__file__).parent.parent / "docs"
COMMAND = [sys.executable, "-m", "avmledger"]
ROLES = {"target": "price", "id": "parcel", "date": "sold"}
ROLE_OPTIONS = ["--target", "price", "--id", "parcel", "--date", "sold"]


def made_up_sales(n_sales=300, seed=0):
    """A market that least squares fits soundly."""
    generator = np.random.default_rng(seed)
    area = generator.uniform(60, 220, n_sales).round(1)
    rooms = generator.integers(2, 8, n_sales)
    district = generator.integers(0, 4, n_sales)
    worth = 150_000 + 1500 * area + 9000 * rooms + 20_000 * district
    return pd.DataFrame(
        {
            "parcel": [f"{number:07}" for number in range(1, n_sales + 1)],
            "sold": np.datetime64("2022-01-01") + generator.integers(0, 365, n_sales) * DAY,
            "district": np.array(["Centre", "Harbour", "North", "Old Town"])[district],
            "area": area,
            "rooms": rooms,
            "price": (worth + generator.normal(0, 35_000, n_sales)).round(),
        }
    )


def vendor_sales(n_sales=1000, noise=0.1, seed=0):
    """Prices that are a vendor's values times normal noise."""
    sales = made_up_sales(n_sales, seed)
    generator = np.random.default_rng([seed, 1])
    sales["value"] = np.exp(generator.normal(12.6, 0.45, n_sales)).round()
    sales["price"] = (sales["value"] * generator.normal(1, noise, n_sales)).round()
    return sales


def run_cli(*words, cwd, expect=0, **options):
    """The finished process. It must exit with `expect`, and never with a traceback."""
    command = [*COMMAND, *map(str, words)]
    if options.keys() <= {"env", "input", "timeout"}:
        with Process(command[1:], cwd, options.pop("env", None)) as process:
            said = process.communicate(**options)
        done = subprocess.CompletedProcess(command, process.returncode, *said)
    else:
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == expect, done.stdout + done.stderr
    return done


def follow_page(page, folder):
    """Type a page's commands. Returns the folder that they end in, and what each one printed."""
    printed = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
            match shlex.split(line, comments=True):
                case ["python", script, *words]:
                    patch.setattr("sys.argv", [script, *words])
                    runpy.run_path(str(DOCS.parent / script), run_name="__main__")
                case ["cd", inner]:
                    patch.chdir(inner)
                case [program, *words]:
                    done = CliRunner().invoke(new_app(*words[:1]), words, catch_exceptions=False)
                    assert (program, done.exit_code) == ("avmledger", 0), line + done.output
                    printed[" ".join(words)] = " ".join(done.stdout.split())
        return Path.cwd(), printed


def strict_json(done):
    def refuse(word):
        raise AssertionError(f"{word} is not JSON")

    return json.loads(done.stdout, parse_constant=refuse)
