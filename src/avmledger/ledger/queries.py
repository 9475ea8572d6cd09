"""The queries in sql/queries, with their parameters written in.

Values go in as literals, and are not bound, so that the text can be printed for a reader to run,
and DuckDB plans it only once.
"""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache
from textwrap import indent

from avmledger.ledger.connection import literal, quoted
from avmledger.ledger.definitions import SQL_FOLDER

_PARAMETER = re.compile(r"'[^']*'|\$(\w+)")
_SUBQUERY = re.compile(r"\bfrom \$(\w+)")
_COMMENT = re.compile(r"('[^']*')|^ *--.*\n| *--.*", re.MULTILINE)


class Name(str):
    """A parameter that names a table or a column."""


def query_text(name: str, /, **parameters: object) -> str:
    """The file `name`.sql without its comments. A list parameter becomes `a, b, c`."""
    return filled_in(_source(name), parameters)


def query_line(name: str, /, **parameters: object) -> str:
    """The same on one line, for a command."""
    return filled_in(" ".join(_source(name).split()), parameters)


def filled_in(source: str, parameters: Mapping[str, object]) -> str:
    return _PARAMETER.sub(
        lambda found: as_sql(parameters[found[1]]) if found[1] else found[0], source
    )


def without_comments(sql: str) -> str:
    return _COMMENT.sub(r"\1", sql).strip().removesuffix(";")


def as_sql(value: object) -> str:
    if isinstance(value, str):
        return quoted(value) if isinstance(value, Name) else literal(value.replace("\0", ""))
    if isinstance(value, Iterable):
        return ", ".join(map(as_sql, value)) or "null"
    if isinstance(value, date):
        return f"date '{value}'"
    if isinstance(value, float):
        # With an exponent it is a double, and not a decimal that may round differently.
        return f"({float(value)!r}{'e0' * ('e' not in repr(float(value)))})"
    return "null" if value is None else str(value).lower()


@cache
def _source(name: str) -> str:
    text = (SQL_FOLDER / "queries" / f"{name}.sql").read_text("utf-8")
    return _SUBQUERY.sub(_included, without_comments(text))


def _included(found: re.Match[str]) -> str:
    """`from $name` reads shared/name.sql. A ledger's macros cannot hold WITH, and these need it."""
    if not (SQL_FOLDER / "queries" / "shared" / f"{found[1]}.sql").exists():
        return found[0]
    return f"from (\n{indent(_source(f'shared/{found[1]}'), '    ')}\n)"
