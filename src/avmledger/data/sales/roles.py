"""The roles that the options give to columns: spelled as in the file, and free of conflict."""

import math
from dataclasses import replace
from typing import Any

from avmledger.data.options import ReadOptions
from avmledger.data.sales.columns import Columns
from avmledger.errors import InputError

_ROLES = ("target", "id", "date", "feature", "include", "ignore", "category", "on", "sale_key")
_MARKS = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}


def checked(options: ReadOptions) -> ReadOptions:
    """The options, once those that need no file have been found sound."""
    if options.decimal is not None and options.decimal not in _MARKS:
        raise InputError(f"--decimal takes . or , and not '{options.decimal}'.")
    if options.min_price is not None and not 0 <= options.min_price < math.inf:
        raise InputError(f"--min-price must be zero or more, not {options.min_price}.")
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
    """The options with each column's name as it is spelled in the file."""
    spelled: dict[str, Any] = {}
    for role in (*_ROLES, "keep", "numbers", "dates"):
        option = f"--{role.replace('_', '-')}" * (role not in ("keep", "numbers", "dates"))
        if isinstance(given := getattr(options, role), str):
            spelled[role] = columns.find(given, option)
        elif given:
            spelled[role] = tuple(dict.fromkeys(columns.find(name, option) for name in given))
    options = replace(options, **spelled)
    target, date, features = [options.target], [options.date], options.asked_for
    for names, role, others, other_role in (
        (target, "the --target", features, "a --feature"),
        (target, "the --target", options.id, "the --id"),
        (target, "the --target", options.category, "a --category"),
        (target, "the --target", [*date, *options.dates], "a date"),
        (date, "the --date", options.category, "a --category"),
        (features, "a --feature", options.ignore, "named in --ignore"),
        (features, "a --feature", columns.joined, "from --join, which is for groups only"),
        (features, "a --feature", options.numbers, "a figure under audit"),
        (options.numbers, "a number", options.category, "a --category"),
        (options.numbers, "a number", [*date, *options.dates], "a date"),
    ):
        for name in names:
            if name is not None and name in others:
                raise InputError(f"The column '{name}' cannot be both {role} and {other_role}.")
    return options
