"""The roles that the options give to columns: spelled as in the file, and free of conflict."""

import math
import os
import shlex
from collections.abc import Iterable
from dataclasses import replace

from avmledger.data.options import ReadOptions
from avmledger.data.sales.columns import Columns
from avmledger.data.sales.features import is_named_like_an_id, words
from avmledger.errors import InputError
from avmledger.wording import listed

_PRICE_WORDS = ("price", "saleprice", "preis", "kaufpreis", "prix", "precio", "prezzo", "amount")
_DATE_WORDS = ("date", "saledate", "sold", "datum", "fecha")
_NOT_THE_PRICE = frozenset({"per", "list", "asking", "adjusted", "estimated", "previous"})
_MARKS = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}


def checked(options: ReadOptions) -> ReadOptions:
    """The options, once those that need no file have been found sound."""
    if options.decimal is not None and options.decimal not in _MARKS:
        raise InputError(f"--decimal takes . or , and not '{options.decimal}'.")
    if options.min_price is not None and not 0 <= options.min_price < math.inf:
        raise InputError(f"--min-price must be zero or more, not {options.min_price}.")
    if bool(options.join) != bool(options.on):
        raise InputError("--join FILE and --on COLUMN go together.")
    for sql in (*options.derive, *options.where):
        if sql.encode(errors="replace").decode() != sql:
            raise InputError(f"The expression {sql!a} is not in this system's text encoding.")
    form = options.date_format
    if form is not None and not any(code in form for code in ("%Y", "%y")):
        raise InputError(f"--date-format needs a year, as in %d/%m/%Y, and '{form}' has none.")
    if form and "%M" in form and not any(code in form for code in ("%m", "%b", "%B")):
        raise InputError(f"In --date-format '{form}', %M is the minute; the month is %m.")
    return replace(options, decimal=_MARKS.get(options.decimal or ""))


def resolve(options: ReadOptions, columns: Columns) -> ReadOptions:
    def each(names: Iterable[str], option: str = "") -> tuple[str, ...]:
        return tuple(dict.fromkeys(columns.find(name, option) for name in names))

    def one(name: str | None, option: str) -> str | None:
        return None if name is None else columns.find(name, option)

    resolved = replace(
        options,
        target=one(options.target, "--target"),
        id=each(options.id, "--id"),
        date=one(options.date, "--date"),
        feature=each(options.feature, "--feature"),
        ignore=each(options.ignore, "--ignore"),
        category=each(options.category, "--category"),
        keep=each(options.keep),
        numbers=each(options.numbers),
        dates=each(options.dates),
        on=one(options.on, "--on"),
        sale_key=each(options.sale_key, "--sale-key"),
    )
    _check_conflicts(resolved, columns.joined)
    return resolved


def _check_conflicts(options: ReadOptions, joined: set[str]) -> None:
    target, date = [options.target], [options.date]
    for names, role, others, other_role in (
        (target, "the --target", options.feature, "a --feature"),
        (target, "the --target", options.id, "the --id"),
        (target, "the --target", options.category, "a --category"),
        (target, "the --target", [*date, *options.dates], "a date"),
        (date, "the --date", options.category, "a --category"),
        (options.feature, "a --feature", options.ignore, "named in --ignore"),
        (options.feature, "a --feature", joined, "from --join, which is for groups only"),
        (options.feature, "a --feature", options.numbers, "a figure under audit"),
        (options.numbers, "a number", options.category, "a --category"),
        (options.numbers, "a number", [*date, *options.dates], "a date"),
    ):
        for name in names:
            if name is not None and name in others:
                raise InputError(f"The column '{name}' cannot be both {role} and {other_role}.")


def ask_for_target(source: object, columns: Columns) -> InputError:
    """Lists the columns, with a command that names the likeliest for each role."""
    names = columns.names
    prices = [
        name for name in _with_words(names, _PRICE_WORDS) if _NOT_THE_PRICE.isdisjoint(words(name))
    ]
    ids = [name for name in names if is_named_like_an_id(name) and not name.startswith("column_")]
    ids.sort(key=lambda name: words(name)[-1] in ("order", "index", "row", "unnamed"))
    dates = _with_words(names, _DATE_WORDS)
    dates = [name for name in dates if {"mo", "month", "day"}.isdisjoint(words(name))]
    path = os.fsdecode(source) if isinstance(source, str | os.PathLike) else "FILE"
    command = ["avmledger", "run", path, "--target", prices[0] if prices else "COLUMN"]
    for option, candidates in (("--id", ids), ("--date", dates)):
        command += [option, candidates[0]] if candidates else []
    given = columns.options
    for option, value in (
        ("--sheet", given.sheet),
        ("--columns", ",".join(given.columns)),
        ("--encoding", given.encoding),
    ):
        command += [option, str(value)] if value else []
    return InputError(
        f"Name the column of sale prices with --target. The columns of {columns.table.title} are "
        f"{listed(names, most=200)}. For example:\n  {shlex.join(command)}"
    )


def _with_words(names: list[str], wanted: tuple[str, ...]) -> list[str]:
    """The names that hold a wanted word, by the order of the words and those of a sale first."""
    found = [name for word in wanted for name in names if word in words(name)]
    return sorted(found, key=lambda name: "sale" not in words(name))
