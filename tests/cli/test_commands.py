"""The command line follows from the declarations of the options."""

import os
from dataclasses import dataclass
from typing import Annotated

import pytest
import typer
from typer.main import get_command
from typer.testing import CliRunner

from avmledger.cli import new_app
from avmledger.cli.commands import add_commands
from avmledger.options.base import Help, declared
from avmledger.options.kinds import Whole
from avmledger.options.run import RunOptions

COMMANDS = get_command(new_app()).commands


@pytest.mark.parametrize(
    "words",
    [
        "run --level 0.8 --level 0.9",
        "run --valuation a --valued-on 2026-01-01 --valued-on day",
        "run --join a.csv --on tract --join b.csv",
        "run --ledger a.duckdb --ledger b.duckdb",
        "sql -o a.csv --output b.csv from",
        "signoff --decision reject --decision approve",
    ],
)
def test_an_option_of_one_value_is_refused_twice(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(new_app(), words.split())
    assert (done.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "takes one value" in done.stderr


def test_one_declaration_makes_an_option():
    @dataclass(frozen=True, kw_only=True)
    class WithSeed(RunOptions):
        first_seed: Annotated[Whole, Help("N", "Where the seeds start.")] = None

    def trial(session, options: WithSeed):
        print(repr(options.first_seed))

    other = typer.Typer()
    add_commands(other, "Trials", trial)
    assert CliRunner().invoke(other, ["--first-seed", "7"]).stdout == "7\n"
    assert "Where the seeds start." in CliRunner().invoke(other, ["--help"]).stdout


def test_options_written_as_words_read_back_the_same():
    options = RunOptions(
        "my sales.csv",
        id=["a", "b"],
        columns="a, b",
        valuation="v",
        valued_on="day",
        time_adjust=True,
    )
    found = []

    def trial(session, given: RunOptions):
        found.append(given)

    other = typer.Typer()
    add_commands(other, "Trials", trial)
    CliRunner().invoke(other, options.words())
    assert found == [options]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_the_common_options(name):
    done = CliRunner().invoke(new_app(), [name, "--help"])
    assert done.exit_code == 0
    assert "--ledger" in done.stdout and "--json" in done.stdout


def test_help_sets_the_options_of_run_in_panels():
    shown = CliRunner().invoke(new_app(), ["run", "--help"]).stdout
    for option in declared(RunOptions).values():
        if option.help.is_typed and not option.help.is_argument:
            panel = shown[shown.index(f"─ {option.help.panel.value} ─") :].partition("╰")[0]
            assert f"{option.flags[0]} " in panel


@pytest.mark.parametrize(
    ("typed", "offered"), [("run --valua", "--valuation"), ("run --regime fo", "forward")]
)
def test_a_shell_completes_options_and_their_values(cli, typed, offered):
    asked = {"_AVMLEDGER_COMPLETE": "complete_bash", "COMP_WORDS": f"avmledger {typed}"}
    asked["COMP_CWORD"] = str(len(typed.split()))
    assert cli(env=os.environ | asked).stdout.split() == [offered]
