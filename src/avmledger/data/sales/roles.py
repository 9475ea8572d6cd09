"""The roles that the options give to columns: spelled as in the file, and free of conflict."""

import math
from collections.abc import Iterable
from dataclasses import replace

from avmledger.data.options import ReadOptions
from avmledger.data.sales.columns import Columns
from avmledger.errors import InputError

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
