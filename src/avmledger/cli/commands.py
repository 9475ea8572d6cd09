"""Typer commands, made from the classes of options that a function takes."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import MISSING, dataclass
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from avmledger.cli.session import Session
from avmledger.errors import InputError
from avmledger.options.base import Declared, Help, LedgerOption, declared
from avmledger.options.kinds import FLAG, Flag
from avmledger.options.plans import options_from

Command = Callable[..., None]  # It takes a Session, and then objects of options.


@dataclass(frozen=True, kw_only=True)
class CommonOptions(LedgerOption):
    json: Annotated[Flag, Help("", "Print the result as JSON.")] = False


class _KeepsText:
    """Typer checks values with pydantic, whose import would take an eighth of a small audit's time.

    Here every value is text or a flag, which the option's own kind converts.
    """

    def get_params(self, ctx: Any) -> list[Any]:
        parameters: list[Any] = super().get_params(ctx)  # type: ignore[misc]
        for parameter in parameters:
            parameter.get_runtime_param = lambda: self
        return parameters

    def coerce(self, value: Any, **_context: Any) -> Any:
        return list(value) if isinstance(value, tuple) else value


class Group(_KeepsText, TyperGroup):
    pass


class _Command(_KeepsText, TyperCommand):
    pass


def add_commands(app: typer.Typer, panel: str, *commands: Command) -> None:
    for command in commands:
        add = app.command(
            command.__name__, cls=_Command, help=command.__doc__, rich_help_panel=panel
        )
        add(_bound(command))


def _bound(command: Command) -> Callable[..., None]:
    _, *classes = (each.annotation for each in inspect.signature(command).parameters.values())
    classes.append(CommonOptions)
    options = {name: option for each in classes for name, option in declared(each).items()}
    options = {name: option for name, option in options.items() if option.help.is_typed}

    def call(**typed: Any) -> None:
        with Session() as session:
            given = {name: _once(options[name], value) for name, value in typed.items()}
            *asked, common = (
                options_from(each, {name: given[name] for name in declared(each) if name in given})
                for each in classes
            )
            # A plan can name the ledger too.
            session.begin(getattr(asked and asked[0], "ledger", common.ledger), common.json)
            command(session, *asked)
            sys.stdout.flush()
        # After the block, so that a gate still fails if its reader closed the pipe.
        sys.exit(session.exit_code)

    vars(call)["__signature__"] = inspect.Signature([*map(_parameter, options.values())])
    return call


def _parameter(option: Declared) -> inspect.Parameter:
    """Values stay text, for the option's kind to convert, and come as lists, to show a repeat."""
    about, kind = option.help, option.kind
    shown: dict[str, Any] = {"help": about.text, "show_default": False, "hidden": about.is_hidden}
    if about.choices:
        shown["autocompletion"] = lambda: about.choices
    typed: Any = list[str] | None
    if about.is_argument:
        typed = typed if kind.is_repeatable else str | None
        info = typer.Argument(metavar=about.metavar, **shown)
    else:
        typed = bool | None if kind is FLAG else typed
        shown["help"] += " Repeatable." * kind.is_repeatable
        panel = about.panel.value
        info = typer.Option(*option.flags, metavar=about.metavar, rich_help_panel=panel, **shown)
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if option.default is MISSING else None,
        annotation=Annotated[typed, info],
    )


def _once(option: Declared, typed: Any) -> Any:
    """Letting the last of two win would seal a run that its author did not mean."""
    if option.kind.is_repeatable or not isinstance(typed, list):
        return typed or None if isinstance(typed, list | bool) else typed
    if len(typed) > 1:
        raise InputError(
            f"{option.flags[-1]} takes one value, but was given '{typed[0]}' and '{typed[1]}'."
        )
    return typed[0] if typed else None
