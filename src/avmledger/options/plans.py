"""Plans: the options of `run` and `compare`, kept in a TOML file."""

import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from avmledger.errors import InputError
from avmledger.options.base import Declared, Options, declared
from avmledger.options.run import CompareOptions, RunOptions
from avmledger.wording import nearest

_BARE_WORD = re.compile(r"[\w-]+")


def options_from[Wanted: Options](wanted: type[Wanted], keywords: Mapping[str, Any]) -> Wanted:
    """If `data` names a plan, the other keywords override it."""
    data = keywords.get("data")
    if wanted not in (RunOptions, CompareOptions) or not is_plan(data):
        return wanted.given(keywords)
    given = {name: value for name, value in keywords.items() if value is not None}
    plan = _read_plan(Path(given.pop("data")).expanduser(), wanted)
    return wanted.given(plan | given)


def is_plan(data: object) -> bool:
    return isinstance(data, str | os.PathLike) and Path(data).suffix.lower() == ".toml"


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        raise InputError(f"There is no file '{path}'.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as TOML: {error}.") from error


def as_plan(options: RunOptions, folder: Path) -> dict[str, Any]:
    """The keys and values of a plan that is to be kept in `folder`."""
    plan = options.changed()
    for name, value in plan.items():
        option = declared(RunOptions)[name]
        if option.kind.table and isinstance(value, tuple):
            raise InputError(f"Write the plan first, and then add its [[{name}]] tables to it.")
        if option.kind.is_path and not _is_name(option, value, Path()):
            path = Path(value).expanduser().absolute()
            with suppress(ValueError):  # Windows has no way from one drive to another.
                path = Path(os.path.relpath(path, folder))
            plan[name] = path.as_posix()
        elif isinstance(value, tuple) and len(value) == 1 and option.kind.is_repeatable:
            [plan[name]] = value
    return plan


def _read_plan(path: Path, wanted: type[Options]) -> dict[str, Any]:
    """One plan serves both commands. Each passes over the keys that only the other takes."""
    plan = read_toml(path)
    for_compare = plan.pop("compare", {})
    try:
        if not isinstance(for_compare, dict):
            raise InputError("'compare' must be a table of the options that differ for `compare`.")
        plan = _checked(plan, declared(CompareOptions) | declared(RunOptions), path.parent)
        for_compare = _checked(for_compare, declared(CompareOptions), path.parent)
        if wanted is CompareOptions:
            if "valuation" in plan or "supplier" in plan:
                raise InputError("It audits supplied figures, so it has no models to compare.")
            plan |= for_compare
        if "data" not in plan:
            raise InputError('It names no file of sales: add a line such as data = "sales.csv".')
    except InputError as error:
        raise InputError(f"In the plan {path}: {error}") from None
    return {name: value for name, value in plan.items() if name in declared(wanted)}


def _checked(plan: dict[str, Any], known: dict[str, Declared], folder: Path) -> dict[str, Any]:
    values = {}
    for name, given in plan.items():
        if name not in known:
            raise InputError(f"There is no option '{name}': {nearest(name, known)}")
        value = known[name].checked(given)
        if (table := known[name].kind.table) and isinstance(value, tuple):
            value = tuple(_checked(each, declared(table), folder) for each in value)
        is_path = known[name].kind.is_path and isinstance(value, str)
        if is_path and not _is_name(known[name], value, folder):
            value = str(folder / Path(value).expanduser())
        values[name] = value
    return values


def _is_name(option: Declared, value: str, folder: Path) -> bool:
    """Whether it means something built in, such as the dataset `ames`."""
    is_bare = option.kind.may_be_name and _BARE_WORD.fullmatch(value)
    return bool(is_bare and not (folder / value).is_file())
