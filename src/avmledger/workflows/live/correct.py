"""`correct`: withdraw what an entry recorded, or give its valuations another date."""

import numpy as np

from avmledger.errors import InputError
from avmledger.ledger.part import Part, Stamped, stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import LedgerFile
from avmledger.options.live import CorrectOptions
from avmledger.options.values import fixed_date
from avmledger.workflows.live import matching
from avmledger.workflows.live.spelling import as_recorded


def correct(options: CorrectOptions, ledger: LedgerFile) -> Row:
    ledger.require()
    with ledger.write() as writer:
        orders = writer.fetch(Row, "live/entry_orders", entry_no=options.entry)
        sales = writer.select(Row, "stored_settlements", "settlement_no", entry_no=options.entry)
        if not (orders or sales):
            raise InputError(
                f"Entry {options.entry} recorded no interval and no sale. An entry's number starts "
                "the checkpoint that `value` or `settle` printed, and `explain` shows it too."
            )
        chosen = _chosen(writer, orders or sales, options)
        if orders:
            n_corrected, parts = _of_valuations(writer, chosen, options)
        else:
            n_corrected, parts = _of_sales(writer, chosen, options)
        checkpoint = writer.append("correction", parts) if parts else writer.checkpoint
        entry_no = int(checkpoint.partition(":")[0]) if parts else None
        outcomes = writer.fetch(Row, "live/entry_outcomes", entry_no=entry_no)
    return {
        "entry": options.entry,
        "kind": "valuation" if orders else "sale",
        "n_corrected": n_corrected,
        "valued_on": options.date,
        "outcomes": {row["outcome"]: row["n_sales"] for row in outcomes},
        "checkpoint": checkpoint,
    }


def _chosen(reader: Reader, rows: list[Row], options: CorrectOptions) -> list[Row]:
    if not options.property:
        return rows
    wanted = np.array([given.strip() for given in options.property], object)
    # An entry of sales is of no one run, but its file was read by one.
    read_by = reader.last("stored_live_files", "run_id", entry_no=options.entry)
    ids = set(as_recorded(reader, wanted, read_by or 0).tolist())
    if absent := sorted(ids - {row["property_id"] for row in rows}):
        raise InputError(f"Entry {options.entry} has no property '{absent[0]}'.")
    return [row for row in rows if row["property_id"] in ids]


def _recorded(reader: Reader, rows: list[Row]) -> dict[str, list[Row]]:
    return matching.recorded_sales(reader, np.array([row["property_id"] for row in rows], object))


def _of_valuations(
    reader: Reader, orders: list[Row], options: CorrectOptions
) -> tuple[int, list[Stamped]]:
    day = None if options.date is None else fixed_date(options.date, "--date")
    orders = [row for row in orders if day != (None if row["is_withdrawn"] else row["valued_on"])]
    if not orders:
        return 0, []
    amended = {name: np.array([row[name] for row in orders]) for name in ("run_id", "valuation_no")}
    amended["valued_on"] = np.array([day] * len(orders), "datetime64[D]")
    sales = [
        matching.corrected(sale)
        for history in _recorded(reader, orders).values()
        for sale in matching.standing(history)
        if sale["first_entry_no"] > (options.entry or 0)
    ]
    reasons = {"reason": [options.reason] * len(orders)}
    parts = stamp([Part("stored_valuation_corrections").add(amended | reasons)])
    return len(orders), parts + matching.sale_parts(reader, sales, options.reason, amended=amended)


def _of_sales(
    reader: Reader, rows: list[Row], options: CorrectOptions
) -> tuple[int, list[Stamped]]:
    if options.date is not None:
        raise InputError(
            f"Entry {options.entry} recorded sales. To change their dates, settle the right file "
            'with --correct "REASON".'
        )
    # A row that corrected or rematched a sale did not record it, so it is no ground to withdraw it.
    if not (rows := [row for row in rows if row["corrects"] is None]):
        raise InputError(
            f"Entry {options.entry} only corrected these sales. To undo that, settle the right "
            'file with --correct "REASON". To withdraw them, name the entry that first had them.'
        )
    recorded = _recorded(reader, rows)
    withdrawn = [
        matching.corrected(sale, is_withdrawn=True)
        for history in recorded.values()
        for sale in matching.standing(history)
        if sale["first_entry_no"] == options.entry
    ]
    sales = matching.with_their_other_sales(withdrawn, recorded)
    return len(withdrawn), matching.sale_parts(reader, sales, options.reason)
