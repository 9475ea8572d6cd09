"""The types that an option can have.

Each is what a caller may give, with the conversion to the one form that the code sees. So the
command line's `--splits 10`, a plan's `splits = 10` and a keyword all make the same run.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from numbers import Real
from typing import Annotated, Any

lazy from pandas import DataFrame


@dataclass(frozen=True)
class Kind:
    wanted: str  # What a refusal says that the option takes.
    convert: Callable[[Any], Any]  # Raises TypeError or ValueError.
    is_repeatable: bool = False
    is_path: bool = False  # In a plan, it is relative to the plan.
    is_output: bool = False
    may_be_name: bool = False  # A bare word, such as `ames`, is not a path.
    table: Any = None  # The class of options that each of its tables holds, if it takes tables.


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, date):
        return str(value.date() if isinstance(value, datetime) else value)
    number = _number(value)
    return str(int(value)) if number.is_integer() else f"{number:.12g}"


def _number(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, str | Real):
        raise TypeError
    return float(value)


def _whole(value: Any) -> int:
    if not (number := _number(value)).is_integer():
        raise ValueError
    return int(number)


def _flag(value: Any) -> bool:
    if value not in (True, False):
        raise TypeError
    return bool(value)


def _each(convert: Callable[[Any], Any]) -> Callable[[Any], tuple[Any, ...]]:
    def several(value: Any) -> tuple[Any, ...]:
        is_many = isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) == 1
        return tuple(map(convert, value if is_many else [value]))

    return several


def _headings(value: Any) -> tuple[str, ...]:
    return _each(_text)([*map(str.strip, value.split(","))] if isinstance(value, str) else value)


def _path_or_other(value: Any) -> Any:
    return os.fsdecode(value) if isinstance(value, os.PathLike) else value


def tables_of(options: Any, or_file: bool = False, by_name: bool = False) -> Kind:
    """A list of tables, such as a plan's `[[join]]`, each checked against a class of options.

    Tables that go `by_name` can also be given as a mapping, such as a plan's `[strata.Farms]`.
    """

    def convert(value: Any) -> Any:
        if or_file and isinstance(value, str | os.PathLike):
            return os.fsdecode(value)
        if "data" in options.__annotations__ and hasattr(value, "columns"):  # A frame.
            value = {"data": value}
        if by_name and isinstance(value, Mapping):
            value = [{"name": name, **table} for name, table in value.items()]
        tables = value if isinstance(value, list | tuple) else [value]
        if not all(isinstance(table, Mapping) for table in tables):
            raise TypeError
        return tuple(
            {key: getattr(checked, key) for key in table if table[key] is not None}
            for table in tables
            for checked in [options.given(table)]
        )

    wanted = "the name of one file, or " * or_file
    wanted += "a table for each name" if by_name else "a list of tables"
    return Kind(wanted, convert, is_path=or_file, table=options)


FLAG = Kind("true or false", _flag)
PathLike = str | os.PathLike[str]
Tables = Sequence[Mapping[str, Any]]

Flag = Annotated[bool, FLAG]
Text = Annotated[str | None, Kind("one piece of text", _text)]
Share = Annotated[str | float | None, Kind("a share, such as 0.9 or 90%", _text)]
DateOrColumn = Annotated[str | date | None, Kind("one column or date", _text)]
NameOrNumber = Annotated[str | int | None, Kind("one name or number", _text)]
Whole = Annotated[int | None, Kind("a whole number", _whole)]
Number = Annotated[float | None, Kind("a number", _number)]
Headings = Annotated[Sequence[str], Kind("names between commas", _headings)]
Edges = Annotated[str | float | Sequence[float], Kind("numbers between commas", _headings)]
File = Annotated[PathLike | None, Kind("the name of one file", os.fsdecode, is_path=True)]
Output = Annotated[
    PathLike | None, Kind("the name of one file", os.fsdecode, is_path=True, is_output=True)
]
FileOrName = Annotated[
    PathLike | None, Kind("one name or file", os.fsdecode, is_path=True, may_be_name=True)
]
# These also take a Python object: a frame, a dictionary of grids, or an estimator.
type Source = PathLike | DataFrame
Data = Annotated[Source | None, Kind("a file", _path_or_other, is_path=True, may_be_name=True)]
FileOrTable = Annotated[Any, Kind("a file or a table", _path_or_other, is_path=True)]
Model = Annotated[Any, Kind("a model", _path_or_other)]
# A repeatable option takes one value too, and to a type checker one string is a sequence.
Texts = Annotated[Sequence[str], Kind("text, or a list of it", _each(_text), is_repeatable=True)]
Wholes = Annotated[Sequence[int], Kind("whole numbers", _each(_whole), is_repeatable=True)]
Models = Annotated[Any, Kind("models", _each(_path_or_other), is_repeatable=True)]
