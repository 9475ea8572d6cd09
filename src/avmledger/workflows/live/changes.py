"""What a file of sales says about those that the ledger has: repeats, corrections and new sales."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Flags
from avmledger.errors import InputError
from avmledger.ledger.reader import Row
from avmledger.options.live import SettleOptions
from avmledger.wording import counted
from avmledger.workflows.live.matching import corrected, standing
from avmledger.workflows.run.split_rows import Columns

_KEYS = ("source_row", "property_id", "sold_on", "price")


@dataclass(frozen=True)
class Changes:
    is_new: Flags
    is_redated: Flags  # At the price of a recorded sale that the file lacks, on another date.
    corrections: list[Row]


def changes_in(sales: Columns, recorded: dict[str, list[Row]], options: SettleOptions) -> Changes:
    """Without --correct, nothing is changed, and an old file's old figures are no news."""
    is_new, is_redated = np.ones(len(sales["price"]), bool), np.zeros(len(sales["price"]), bool)
    in_file: dict[str, dict[int, Row]] = defaultdict(dict)
    for i, values in enumerate(zip(*(sales[name].tolist() for name in _KEYS), strict=True)):
        if values[1] in recorded:
            in_file[values[1]][i] = dict(zip(_KEYS, values, strict=True))
    changed: list[tuple[Row, Row]] = []
    for property_id, rows in in_file.items():
        history, dates = recorded[property_id], {row["sold_on"] for row in rows.values()}
        absent = [sale for sale in standing(history) if sale["sold_on"] not in dates]
        for i, row in rows.items():
            if not options.correct and _is_old_news(row, history):
                is_new[i] = False
            elif sale := _sale_meant(row, history, absent):
                is_new[i], is_redated[i] = False, sale["sold_on"] != row["sold_on"]
                changed.append((row, sale))
            elif options.correct and absent:
                raise _unclear(row, absent[0])
    if options.correct:
        return Changes(is_new, np.zeros_like(is_new), _corrections(changed, options.max_age))
    if changed := [(row, sale) for row, sale in changed if row["sold_on"] == sale["sold_on"]]:
        raise _needs_correction(changed)
    return Changes(is_new, is_redated, [])


def _is_old_news(row: Row, history: list[Row]) -> bool:
    same = [s for s in history if (s["sold_on"], s["price"]) == (row["sold_on"], row["price"])]
    return bool(same) and not same[-1]["is_withdrawn"]


def _sale_meant(row: Row, history: list[Row], absent: list[Row]) -> Row | None:
    """The one on that date, else one at that price that the file lacks, else a withdrawn one."""
    on_date = [s for s in history if s["is_current"] and s["sold_on"] == row["sold_on"]]
    at_price = [sale for sale in absent if sale["price"] == row["price"]]
    at_price.sort(key=lambda sale: abs(sale["sold_on"] - row["sold_on"]))
    return next(iter(standing(on_date) or at_price or on_date), None)


def _corrections(changed: list[tuple[Row, Row]], max_age: int | None) -> list[Row]:
    rows: dict[int, Row] = {}
    for row, sale in changed:
        if sale["settlement_no"] in rows:
            raise _unclear(row, sale)
        max_age_days = sale["max_age_days"] if max_age is None else max_age
        rows[sale["settlement_no"]] = row | {"max_age_days": max_age_days, "is_withdrawn": False}
    return [
        corrected(sale, **given)
        for _, sale in changed
        for given in [rows[sale["settlement_no"]]]
        if any(sale[name] != value for name, value in given.items() if name != "source_row")
    ]


def _told(row: Row) -> str:
    return (
        f"on row {row['source_row']}, property {row['property_id']} sold on {row['sold_on']} for "
        f"{row['price']:,.15g}"
    )


def _needs_correction(changed: list[tuple[Row, Row]]) -> InputError:
    row, sale = changed[0]
    recorded = "that sale was withdrawn"
    if not sale["is_withdrawn"]:
        recorded = f"{sale['price']:,.15g} is recorded"
    return InputError(
        f"The file changes {counted(len(changed), 'settled sale')}: {_told(row)}, but {recorded}. "
        'If the file is right, add --correct "REASON". Both versions will stay in the ledger.'
    )


def _unclear(row: Row, sale: Row) -> InputError:
    return InputError(
        f"It is unclear whether the file corrects a sale or adds one: {_told(row)}, and a sale on "
        f"{sale['sold_on']} for {sale['price']:,.15g} is recorded. If those are two sales, put "
        "both in the file. If they are one, correct its price first and then its date."
    )
