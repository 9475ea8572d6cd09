"""`settle`: record sale prices, and score the intervals that were issued for them."""

import json
import math
from collections import Counter
from dataclasses import replace
from datetime import date

import numpy as np

from avmledger.arrays import Ints
from avmledger.data.options import ReadOptions
from avmledger.data.sales.exclusions import NOMINAL_DIVISOR, repeats
from avmledger.data.sales.read import read_sales
from avmledger.errors import InputError
from avmledger.ledger.part import Part, stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import LedgerFile
from avmledger.options.live import SettleOptions
from avmledger.wording import counted
from avmledger.workflows.live.matching import match_part, register
from avmledger.workflows.live.monitor import live_run_ids
from avmledger.workflows.live.run_defaults import RunDefaults
from avmledger.workflows.live.usable import UsableRows
from avmledger.workflows.run.split_rows import Columns

DEFAULT_MAX_AGE_DAYS = 365
SETTLED = "live/settled"


def settle(options: SettleOptions, ledger: LedgerFile) -> Row:
    max_age_days = DEFAULT_MAX_AGE_DAYS if options.max_age is None else options.max_age
    correction = options.correct
    with ledger.read() as reader:
        run_id = live_run_ids(reader, options.run)[-1]
        defaults = _run_defaults(reader, run_id, options)
    usable, sales, skipped = _read(options, defaults)
    with ledger.write() as writer:
        fresh = _fresh(writer, sales, correction)
        entry_no, checkpoint = None, writer.checkpoint
        if len(fresh["price"]):
            parts = [match_part(writer, fresh, run_id, max_age_days), _sale_part(fresh, correction)]
            file = stamp([usable.file_part(max_age_days)], run_id=run_id)
            checkpoint = writer.append("settlement", [*stamp(parts), *file])
            entry_no = int(checkpoint.partition(":")[0])
        outcome = _outcome(writer, run_id, entry_no)
    return {
        "run_id": run_id,
        "n_sales": len(sales["price"]),
        "n_new": int((fresh["corrects"] == 0).sum()),
        "n_corrected": int((fresh["corrects"] > 0).sum()),
        "n_dated_in_future": int((fresh["sold_on"] > np.datetime64(date.today())).sum()),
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
    if read.property_codes is not None:
        keys, everywhere = [read.property_codes, read.sold_on], np.ones(len(read), bool)
        is_earlier = repeats([key[::-1].copy() for key in keys], everywhere)[::-1]
        usable.exclude(repeats(keys, everywhere) | is_earlier, "two prices for one sale")
    sales = usable.keys() | {"sold_on": read.sold_on[usable.rows], "price": read.price[usable.rows]}
    return usable, sales, skipped


def _fresh(reader: Reader, sales: Columns, correction: str | None) -> Columns:
    """The sales that are new or corrected, numbered. An old file's old price is neither."""
    n_sales = len(sales["price"])
    register(reader, sales | {"row_no": np.arange(n_sales)})
    known = reader.fetch_arrays("live/known_prices")
    is_changed = known["price"] != sales["price"][known["row_no"]]
    if correction is None:
        is_changed &= ~known["was_recorded"]
        if is_changed.any():
            raise _needs_correction(sales, known["row_no"][is_changed], known["price"][is_changed])
    corrects = np.zeros(n_sales, np.int32)
    corrects[known["row_no"]] = np.where(is_changed, known["settlement_no"], -1)
    fresh = {name: v[corrects >= 0] for name, v in (sales | {"corrects": corrects}).items()}
    n_before = reader.last("stored_settlements", "settlement_no") or 0
    return fresh | {"settlement_no": np.arange(1, len(fresh["price"]) + 1) + n_before}


def _needs_correction(sales: Columns, rows: Ints, recorded: np.ndarray) -> InputError:
    first = {name: values[rows[0]] for name, values in sales.items()}
    return InputError(
        f"The file changes the price of {counted(len(rows), 'settled sale')}: on row "
        f"{first['source_row']}, property {first['property_id']} sold on {first['sold_on']} for "
        f"{first['price']:,.15g}, but {recorded[0]:,.15g} is recorded. If the file is right, "
        'add --correct "REASON". Both prices will stay in the ledger.'
    )


def _sale_part(fresh: Columns, correction: str | None) -> Part:
    is_correction = fresh["corrects"] > 0
    return Part("stored_settlements").add(
        fresh
        | {
            "corrects": np.where(is_correction, fresh["corrects"], np.nan),
            "reason": np.array([None, correction], dtype=object)[is_correction.astype(int)],
        }
    )


def _outcome(reader: Reader, run_id: int, entry_no: int | None) -> Row:
    key = {"run_id": run_id, "entry_no": entry_no}
    settled = reader.fetch(Row, SETTLED, **key)
    scored = [sale for sale in settled if sale["outcome"] == "scored"]
    bounded = [sale for sale in scored if sale["upper_bound"] < math.inf]
    listed = ("source_row", "property_id", "sold_on", "price", "outcome", "valued_on")
    return {
        "outcomes": dict(Counter(sale["outcome"] for sale in settled).most_common()),
        "n_scored": len(scored),
        "n_unbounded": len(scored) - len(bounded),
        "n_covered": sum(sale["covered"] for sale in bounded),
        "n_sealed_before_sale": sum(sale["sealed_before_sale"] for sale in scored),
        "not_scored": [
            {name: sale[name] for name in listed} for sale in settled if sale["outcome"] != "scored"
        ],
        "other_runs": reader.fetch(Row, "live/other_runs", **key),
    }
