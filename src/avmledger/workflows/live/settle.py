"""`settle`: record sale prices, and score the intervals that were issued for them."""

import json
import math
from collections import Counter
from dataclasses import replace
from datetime import date

import numpy as np

from avmledger.audit.tracking import is_wild
from avmledger.data.options import ReadOptions
from avmledger.data.sales.exclusions import NOMINAL_DIVISOR, repeats
from avmledger.data.sales.read import read_sales
from avmledger.errors import InputError
from avmledger.ledger.part import stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import LedgerFile
from avmledger.options.live import SettleOptions
from avmledger.wording import counted
from avmledger.workflows.live.changes import changes_in
from avmledger.workflows.live.matching import recorded_sales, sale_parts, with_their_other_sales
from avmledger.workflows.live.monitor import live_run_ids
from avmledger.workflows.live.run_defaults import RunDefaults
from avmledger.workflows.live.spelling import as_recorded
from avmledger.workflows.live.usable import UsableRows
from avmledger.workflows.run.split_rows import Columns

DEFAULT_MAX_AGE_DAYS = 365
REDATED = "a recorded sale under another date"
SETTLED = "live/settled"


def settle(options: SettleOptions, ledger: LedgerFile) -> Row:
    max_age_days = DEFAULT_MAX_AGE_DAYS if options.max_age is None else options.max_age
    with ledger.read() as reader:
        run_id = live_run_ids(reader, options.run)[-1]
        defaults = _run_defaults(reader, run_id, options)
    usable, sales, skipped = _read(options, defaults)
    with ledger.write() as writer:
        given_ids = sales["property_id"]
        is_chosen = options.run is not None
        sales["property_id"] = as_recorded(writer, given_ids, run_id, is_chosen=is_chosen)
        recorded = recorded_sales(writer, sales["property_id"])
        changes = changes_in(sales, recorded, options)
        is_redated = np.isin(np.arange(len(usable.read)), usable.rows[changes.is_redated])
        usable.set_aside(is_redated, REDATED)
        new = {name: values[changes.is_new] for name, values in sales.items()}
        new["max_age_days"] = np.full(len(new["price"]), max_age_days)
        corrections = with_their_other_sales(changes.corrections, recorded)
        entry_no, checkpoint = None, writer.checkpoint
        if parts := sale_parts(writer, corrections, options.correct, new, run_id):
            file = stamp([usable.file_part(max_age_days)], run_id=run_id)
            checkpoint = writer.append("settlement", [*parts, *file])
            entry_no = int(checkpoint.partition(":")[0])
        outcome = _outcome(writer, run_id, entry_no)
    return {
        "run_id": run_id,
        "n_sales": len(usable.rows),
        "n_new": len(new["price"]),
        "n_corrected": len(changes.corrections),
        "n_redated": int(changes.is_redated.sum()),
        "n_respelled": int((given_ids != sales["property_id"]).sum()),
        **outcome,
        "excluded": usable.excluded(),
        "skipped_conditions": skipped,
        "entry_no": entry_no,
        "checkpoint": checkpoint,
    }


def _run_defaults(reader: Reader, run_id: int, given: SettleOptions) -> RunDefaults:
    [run] = reader.fetch(Row, "live/run_reading", run_id=run_id)
    reading = json.loads(run["options"])["reading"]
    reading["id"] = reading["id"] or json.loads(run["valued_by"])
    if reading["min_price"] is None:  # A month's few sales cannot say what is nominal.
        reading["min_price"] = run["median"] / NOMINAL_DIVISOR
    return RunDefaults(given.data, given, ReadOptions.from_recorded(reading), tuple(run["names"]))


def _read(given: SettleOptions, defaults: RunDefaults) -> tuple[UsableRows, Columns, list[str]]:
    recorded = defaults.recorded
    if not (given.date or recorded.date):
        raise InputError(
            "A sale is matched by its date, and the run has none: name it with --date."
        )
    # A condition on the date chose the audit's period, which later sales are never in.
    date_inputs = defaults.inputs(defaults.formulas.get(recorded.date or "", ""))
    where, skipped = defaults.conditions([recorded.date, *date_inputs])
    has_deeds = all(map(defaults.can_make, recorded.sale_key))
    options = replace(
        defaults.base,
        target=given.target or recorded.target,
        date=given.date or recorded.date,
        where=where,
        min_price=recorded.min_price if given.min_price is None else given.min_price,
        sale_key=given.sale_key or (recorded.sale_key if has_deeds else ()),
    )
    read = read_sales(defaults.source, defaults.with_derived(options, {}))
    assert read.sold_on is not None
    usable = UsableRows(read)
    usable.exclude(np.isnat(read.sold_on), "no date")
    _refuse_future(usable)
    if read.property_codes is not None:
        keys, everywhere = [read.property_codes, read.sold_on], np.ones(len(read), bool)
        is_earlier = repeats([key[::-1].copy() for key in keys], everywhere)[::-1]
        usable.exclude(repeats(keys, everywhere) | is_earlier, "two prices for one sale")
    sales = usable.keys() | {"sold_on": read.sold_on[usable.rows], "price": read.price[usable.rows]}
    return usable, sales, skipped


def _refuse_future(usable: UsableRows) -> None:
    """Any interval would pass for one that was sealed before such a sale."""
    read, rows = usable.read, usable.rows
    assert read.sold_on is not None
    if len(late := rows[read.sold_on[rows] > np.datetime64(date.today())]):
        raise InputError(
            f"{read.name} has {counted(len(late), 'sale')} dated after today, such as "
            f"{read.sold_on[late[0]]} on row {read.source_rows[late[0]]}. Mend the dates, give "
            "their form with --date-format, or leave the rows out with --where."
        )


def _outcome(reader: Reader, run_id: int, entry_no: int | None) -> Row:
    key = {"run_id": run_id, "entry_no": entry_no}
    settled = reader.fetch(Row, SETTLED, **key)
    scored = [sale for sale in settled if sale["outcome"] == "scored"]
    bounded = [sale for sale in scored if sale["upper_bound"] < math.inf]
    price, valuation = (np.array([s[name] for s in scored]) for name in ("price", "valuation"))
    listed = ("source_row", "property_id", "sold_on", "price", "outcome", "valued_on")
    return {
        "outcomes": dict(Counter(sale["outcome"] for sale in settled).most_common()),
        "n_scored": len(scored),
        "n_unbounded": len(scored) - len(bounded),
        "n_wild_prices": int(is_wild(price, valuation).sum()),
        "n_covered": sum(sale["covered"] for sale in bounded),
        "n_sealed_before_sale": sum(sale["sealed_before_sale"] for sale in scored),
        "not_scored": [
            {name: sale[name] for name in listed} for sale in settled if sale["outcome"] != "scored"
        ],
        "other_runs": reader.fetch(Row, "live/other_runs", **key),
    }
