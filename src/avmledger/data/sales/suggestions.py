"""Which columns could be the price, the property's id and the date of sale."""

import os
import re
import shlex

import numpy as np

from avmledger.data.cells import UnclearCell, as_coded, is_gap, sample
from avmledger.data.parsing.dates import WHOLE_YEARS, may_be_dates, read_dates
from avmledger.data.parsing.labels import spell
from avmledger.data.parsing.numerals import parse_numeral
from avmledger.data.sales.columns import Columns
from avmledger.data.sales.features import words
from avmledger.errors import InputError
from avmledger.wording import listed

# Each pattern is searched for in a heading's words, joined by spaces.
_PRICE = re.compile(
    r"price|preis|prix|precio|prezzo|preço|prijs|\bcena|цена|consideration|valeur fonci|"
    r"sale (amount|amt)|[價价価]|금액|가격"
)
_OTHER_PRICE = re.compile(
    r"\b(per|unit|sq\w*|m|psf|list\w*|ask\w*|adj\w*|est\w*|pred\w*|prev\w*|prior|assess\w*|avm)\b|"
    r"[單单単]"
)
_PROPERTY = re.compile(
    r"parcel|\b(apn|pin|pid|parid|folio|uprn|bbl|flurst\w*|prop(erty)? ?(id|no|number|ref))\b"
)
_KEY = re.compile(r"(id|\bkey|\bno|\bnr|\bnum|number|\bref|account)$")
_SALE = re.compile(r"sale|sold|transact|transfer|clos(e|ing)|kauf|vent[ea]|mutation|交易|成交|거래")
_DATE = re.compile(r"date|datum|fecha|\b(data|month|year|yr)\b|[日月일]")
_OTHER_DATE = re.compile(
    r"birth|\bdob|buil[td]|lease|list|prev|prior|assess|valu|apprais|updat|modif|creat|start|expir"
)
_CODE = re.compile(r"[\w{}/.-]*\d[\w{}/. -]*")
_LONGEST_SPAN = np.timedelta64(35 * 365, "D")  # Dates of birth and of building spread wider.

# How well a column suits a role: 0 not at all, then as below.
_POSSIBLE, _LIKELY, _NAMED = 1, 2, 3


def suggest_roles(columns: Columns) -> dict[str, list[str]]:
    """The candidates for `target`, `id` and `date`, likeliest first. A lone one is sure."""
    suggested = {}
    for role, suits in (("target", _as_price), ("id", _as_id), ("date", _as_date)):
        merit = {name: suits(columns, name) for name in columns.names}
        best = max(_POSSIBLE, *merit.values())
        names = [name for name in merit if merit[name] == best]
        if best == _POSSIBLE and len(names) == 1:
            names = []
        suggested[role] = sorted(names, key=lambda name: not _SALE.search(_heading(name)))
    return suggested


def ask_for_target(source: object, columns: Columns) -> InputError:
    """Lists the columns, with a command that holds what is sure, and candidates for the rest."""
    given = columns.options
    path = os.fsdecode(source) if isinstance(source, str | os.PathLike) else "FILE"
    command, choices = ["avmledger", "run", path], []
    stated = {"target": [], "id": list(given.id), "date": [given.date] if given.date else []}
    for role, candidates in suggest_roles(columns).items():
        if stated[role] or len(candidates) == 1:
            command += [word for name in stated[role] or candidates for word in (f"--{role}", name)]
            continue
        if role == "target":
            command += ["--target", "COLUMN"]
        if candidates:
            choices.append(f"\n--{role} could be {listed(candidates, most=6, last='or')}.")
    for option, value in (
        ("--sheet", given.sheet),
        ("--columns", ",".join(given.columns)),
        ("--encoding", given.encoding),
    ):
        command += [option, str(value)] if value else []
    return InputError(
        f"Name the column of sale prices with --target. The columns of {columns.table.title} are "
        f"{listed(columns.names, most=200)}. For example:\n  {shlex.join(command)}"
        + "".join(choices)
    )


def _heading(name: str) -> str:
    return " ".join(words(name))


def _filled_sample(columns: Columns, name: str) -> list[str]:
    return [
        spell(cell) for cell in sample(as_coded(columns.cells(name)).values) if not is_gap(cell)
    ]


def _as_price(columns: Columns, name: str) -> int:
    cells = _filled_sample(columns, name)
    numerals = (parse_numeral(cell, is_amount=True) for cell in cells)
    amounts = [max(n.value(".") or 0, n.value(",") or 0) for n in numerals if n]
    if 2 * len(amounts) <= len(cells):
        return 0
    heading = _heading(name)
    if _PRICE.search(heading):
        return _POSSIBLE if _OTHER_PRICE.search(heading) else _NAMED
    return _POSSIBLE * bool(np.median(amounts) >= 10_000 and not _PROPERTY.search(heading))


def _as_id(columns: Columns, name: str) -> int:
    cells, heading = _filled_sample(columns, name), _heading(name)
    n_rows = len(columns.source_rows)
    n_distinct = len(set(as_coded(columns.cells(name)).values))
    if 5 * n_distinct < n_rows:
        return 0
    if not cells or not all(map(_CODE.fullmatch, cells)) or _as_date(columns, name):
        return 0
    is_serial = len(set(map(len, cells))) == 1 and len(cells[0]) > 5
    if _PROPERTY.fullmatch(heading) or (_PROPERTY.search(heading) and _KEY.search(heading)):
        return _NAMED
    if heading == "id" and n_distinct < n_rows:
        return _LIKELY  # It repeats, so it is not the row's.
    return _POSSIBLE * bool(_KEY.search(heading) or (is_serial and not cells[0].isdecimal()))


def _as_date(columns: Columns, name: str) -> int:
    cells, heading = as_coded(columns.cells(name)), _heading(name)
    is_written = may_be_dates(cells)
    if not is_written and not (_DATE.search(heading) or heading == "sold"):
        return 0
    try:
        parsed = read_dates(cells, columns.options.date_format)
    except UnclearCell:  # The run will ask for the order of day and month.
        return 0 if _OTHER_DATE.search(heading) else _NAMED if _SALE.search(heading) else _LIKELY
    days = parsed.values[~np.isnat(parsed.values)]
    if len(days) <= np.count_nonzero(parsed.is_stray) or _OTHER_DATE.search(heading):
        return 0
    if _SALE.search(heading):
        return _POSSIBLE if parsed.form == WHOLE_YEARS else _NAMED
    if parsed.form == WHOLE_YEARS:
        return 0
    return _LIKELY if days.max() - days.min() < _LONGEST_SPAN else _POSSIBLE
