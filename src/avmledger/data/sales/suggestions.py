"""Which columns could be the price, the property's id and the date of sale."""

import os
import re
from contextlib import suppress

import numpy as np

from avmledger.data.cells import Coded, UnclearCell, as_coded, is_gap, sample
from avmledger.data.parsing.dates import WHOLE_YEARS, may_be_dates, read_dates
from avmledger.data.parsing.labels import spell
from avmledger.data.parsing.numerals import parse_numeral
from avmledger.data.sales import headings
from avmledger.data.sales.columns import Columns
from avmledger.errors import InputError
from avmledger.shell import command_line
from avmledger.wording import listed

_CODE = re.compile(r"[\w{}/.-]*\d[\w{}/. -]*")
_POSSIBLE, _LIKELY, _NAMED = 1, 2, 3  # How well a column suits a role, if at all.


def suggest_roles(columns: Columns) -> dict[str, list[str]]:
    """The candidates for `target`, `id` and `date`, likeliest first. A lone one is sure."""
    found = _candidates(columns).items()
    return {role: names if is_sure or names[1:] else [] for role, (names, is_sure) in found}


def ask_for_target(source: object, columns: Columns) -> InputError:
    """Lists the columns, with a command that holds what is sure, and candidates for the rest."""
    given, choices = columns.options, ""
    words = {"target": ["COLUMN"], "id": list(given.id), "date": [given.date or ""]}
    for role, (names, is_sure) in _candidates(columns).items():
        if is_sure and not getattr(given, role):
            words[role] = names
        elif names and not getattr(given, role):
            choices += f"\n--{role} could be {listed(names, most=6, last='or')}."
    words |= {"sheet": [str(given.sheet or "")], "encoding": [given.encoding or ""]}
    words["columns"] = [",".join(given.columns)]
    command = ["run", str(source) if isinstance(source, str | os.PathLike) else "FILE"]
    command += [w for key in words for value in words[key] if value for w in (f"--{key}", value)]
    return InputError(
        f"Name the column of sale prices with --target. The columns of {columns.table.title} are "
        f"{listed(columns.names, most=200)}. For example:\n  {command_line(*command)}{choices}"
    )


def _candidates(columns: Columns) -> dict[str, tuple[list[str], bool]]:
    merits: dict[str, dict[str, int]] = {"target": {}, "id": {}, "date": {}}
    for name in sorted(columns.names, key=lambda n: not headings.SALE.search(headings.words(n))):
        cells, words = as_coded(columns.cells(name)), headings.words(name)
        texts = [spell(cell) for cell in sample(cells.values) if not is_gap(cell)]
        merits["date"][name] = _as_date(cells, words, columns.options.date_format)
        if texts and not merits["date"][name]:
            merits["target"][name], merits["id"][name] = (
                _as_price(texts, words),
                _as_id(cells, texts, words),
            )
    found = {}
    for role, merit in merits.items():
        best = max([_POSSIBLE, *merit.values()])
        names = [name for name in merit if merit[name] == best]
        found[role] = names, best > _POSSIBLE and len(names) == 1
    return found


def _as_price(texts: list[str], words: str) -> int:
    numerals = (parse_numeral(text, is_amount=True) for text in texts)
    amounts = [max(n.value(".") or 0, n.value(",") or 0) for n in numerals if n]
    if 2 * len(amounts) <= len(texts) or headings.ID.search(words):
        return 0
    if headings.PRICE.search(words):
        return _POSSIBLE if headings.OTHER_PRICE.search(words) else _NAMED
    return _POSSIBLE * bool(np.median(amounts) >= 10_000)


def _as_id(cells: Coded, texts: list[str], words: str) -> int:
    share_distinct = len(set(cells.values)) / len(cells.codes)
    if share_distinct < 0.2 or 10 * sum(not _CODE.fullmatch(text) for text in texts) > len(texts):
        return 0
    if headings.PROPERTY.fullmatch(words):
        return _NAMED
    if words == "id" and share_distinct < 1:
        return _LIKELY  # It repeats, so it is not the row's.
    is_serial = len(set(map(len, texts))) == 1 and not parse_numeral(texts[0])
    return _POSSIBLE * bool(headings.ID.search(words) or is_serial)


def _as_date(cells: Coded, words: str, date_format: str | None) -> int:
    if headings.OTHER_DATE.search(words) or not (
        headings.DATE.search(words) or may_be_dates(cells)
    ):
        return 0
    is_of_sale = bool(headings.SALE.search(words) or headings.DATE.fullmatch(words))
    with suppress(UnclearCell):  # The run will ask for the order of day and month.
        parsed = read_dates(cells, date_format)
        if np.count_nonzero(~np.isnat(parsed.values)) <= np.count_nonzero(parsed.is_stray):
            return 0
        if parsed.form == WHOLE_YEARS:
            return _POSSIBLE * is_of_sale
    return _NAMED if is_of_sale and "last" not in words else _POSSIBLE
