"""Recording sales, each with the interval that it meets in every run that valued the property.

A sale can meet only the intervals that the ledger held when it was first recorded. So none that
is recorded afterwards can be scored by it, whatever its date and whatever is corrected.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import DTypeLike

from avmledger.arrays import Texts
from avmledger.ledger.part import Part, Stamped, stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.workflows.run.split_rows import Columns

_TYPES: dict[str, DTypeLike] = {
    "source_row": np.int64,
    "property_id": object,
    "sold_on": "datetime64[D]",
    "price": np.float64,
    "max_age_days": np.int32,
    "corrects": np.int32,
    "first_entry_no": np.int32,
    "is_withdrawn": bool,
}


def recorded_sales(reader: Reader, ids: Texts) -> dict[str, list[Row]]:
    """Every price ever recorded for those of these properties that have one."""
    reader.connection.register("batch", {"property_id": ids})
    by_property = defaultdict(list)
    for row in reader.fetch(Row, "live/recorded"):
        by_property[row["property_id"]].append(row)
    return dict(by_property)


def standing(recorded: Iterable[Row]) -> list[Row]:
    return [row for row in recorded if row["is_current"] and not row["is_withdrawn"]]


def corrected(sale: Row, **changes: object) -> Row:
    return sale | {"corrects": sale["settlement_no"]} | changes


def with_their_other_sales(corrections: list[Row], recorded: dict[str, list[Row]]) -> list[Row]:
    """A property's sales compete for its intervals, so when one changes all are matched again."""
    replaced = {row["corrects"] for row in corrections}
    properties = dict.fromkeys(row["property_id"] for row in corrections)
    others = [row for property_id in properties for row in standing(recorded[property_id])]
    return corrections + [corrected(row) for row in others if row["settlement_no"] not in replaced]


def sale_parts(
    reader: Reader,
    corrections: list[Row],
    reason: str | None,
    new: Columns | None = None,
    run_id: int | None = None,
    amended: Columns | None = None,
) -> list[Stamped]:
    """`run_id` counts the `new` sales that no run valued. `amended` goes in the same entry."""
    sales = {name: np.array([row[name] for row in corrections], t) for name, t in _TYPES.items()}
    if new is not None:
        zeros = np.zeros(len(new["price"]))
        sales = {
            name: np.concatenate([values, new.get(name, zeros).astype(values.dtype)])
            for name, values in sales.items()
        }
    if not len(sales["price"]):
        return []
    sales = {name: v[np.argsort(sales["source_row"], kind="stable")] for name, v in sales.items()}
    n_before = reader.last("stored_settlements", "settlement_no") or 0
    sales["settlement_no"] = np.arange(1, len(sales["price"]) + 1) + n_before
    is_correction = sales["corrects"] > 0
    stored = sales | {
        "corrects": np.where(is_correction, sales["corrects"], np.nan),
        "first_entry_no": np.where(is_correction, sales["first_entry_no"], np.nan),
        "reason": np.array([None, reason], dtype=object)[is_correction.astype(int)],
    }
    matches = _matches(reader, sales, run_id, amended)
    return stamp([Part("stored_matches").add(matches), Part("stored_settlements").add(stored)])


def _matches(
    reader: Reader, sales: Columns, run_id: int | None, amended: Columns | None
) -> Columns:
    columns = {name: values for name, values in sales.items() if name != "sold_on"}
    reader.connection.register("batch", columns | {"day": sales["sold_on"].astype(np.int32)})
    none = np.empty(0, np.int32)
    amended = amended or {"run_id": none, "valuation_no": none, "valued_on": none.astype("M8[D]")}
    days = np.where(np.isnat(amended["valued_on"]), np.nan, amended["valued_on"].view(np.int64))
    keys = {name: amended[name] for name in ("run_id", "valuation_no")}
    reader.connection.register("amended", keys | {"day": days})
    found = reader.fetch_arrays("live/matches", run_id=run_id)
    return found | {name: np.ma.filled(found[name], np.nan) for name in ("valuation_no", "covered")}
