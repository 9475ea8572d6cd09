"""`settle`: record sale prices, and score the intervals that were issued for them."""

import json
import math
from collections import Counter
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from avmledger.arrays import Ints
from avmledger.data.options import ReadOptions
from avmledger.data.sales.exclusions import NOMINAL_DIVISOR, repeats
from avmledger.data.sales.read import read_sales
from avmledger.errors import InputError
from avmledger.ledger.part import Part, stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import LedgerFile
from avmledger.options.files import FileOptions
from avmledger.wording import counted
from avmledger.workflows.live.matching import match_part, register
from avmledger.workflows.live.monitor import live_run_id
from avmledger.workflows.live.run_defaults import RunDefaults
from avmledger.workflows.live.usable import UsableRows
from avmledger.workflows.run.split_rows import Columns

DEFAULT_MAX_AGE_DAYS = 365
_LONGEST_MAX_AGE_DAYS = 36_500

# What an entry recorded for one run, with each sale's interval.
SETTLED_QUERY = """
select
    sale.source_row, sale.property_id, sale.sold_on, sale.price, matched.outcome, issued.valued_on,
    issued.valuation, issued.lower_bound, issued.upper_bound, matched.covered,
    case when outcome = 'scored' then entry.recorded_at::date < sale.sold_on end
        as sealed_before_sale,
    sale.corrects is not null as is_correction
from stored_settlements as sale
inner join stored_matches as matched using (entry_no, settlement_no)
left join stored_valuations as issued using (run_id, valuation_no)
left join stored_entries as entry on issued.entry_no = entry.entry_no
where matched.run_id = $run_id and sale.entry_no = $entry_no
order by sale.source_row
"""


def settle(
    source: Any,
    options: FileOptions,
    ledger: LedgerFile,
    *,
    run_id: int | None = None,
    max_age_days: int | None = None,
    correction: str | None = None,
) -> Row:
    """`correction` is the reason for which recorded prices may change."""
    max_age_days = DEFAULT_MAX_AGE_DAYS if max_age_days is None else max_age_days
    if not 0 <= max_age_days <= _LONGEST_MAX_AGE_DAYS or max_age_days != int(max_age_days):
        raise InputError(f"--max-age takes whole days, from 0 to {_LONGEST_MAX_AGE_DAYS:,}.")
    if correction is not None and not (isinstance(correction, str) and correction.strip()):
        raise InputError("--correct takes the reason why the prices have changed.")
    with ledger.read() as reader:
        run_id = live_run_id(reader, run_id)
        defaults = _run_defaults(reader, run_id, source, options)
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


def _run_defaults(reader: Reader, run_id: int, source: Any, given: FileOptions) -> RunDefaults:
    [run] = reader.rows(
        f"""
        select
            options,
            (select median(price) from stored_sales where dataset_id = run.dataset_id) as median,
            (select list(name) from stored_columns where dataset_id = run.dataset_id) as names,
            (select arg_max(options ->> 'id', entry_no) from stored_live_files
                where run_id = {run_id} and max_age_days is null) as valued_by
        from stored_runs as run inner join stored_datasets using (dataset_id)
        where run_id = {run_id}
        """
    )
    reading = json.loads(run["options"])["reading"]
    reading["id"] = reading["id"] or json.loads(run["valued_by"])
    if reading["min_price"] is None:  # A month's few sales cannot say what is nominal.
        reading["min_price"] = run["median"] / NOMINAL_DIVISOR
    return RunDefaults(source, given, ReadOptions.from_recorded(reading), tuple(run["names"]))


def _read(given: FileOptions, defaults: RunDefaults) -> tuple[UsableRows, Columns, list[str]]:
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
    known = reader.arrays(
        """
        select
            row_no, max(settlement_no) as settlement_no,
            arg_max(sale.price, settlement_no) as price,
            bool_or(sale.price = batch.price) as was_recorded
        from batch inner join stored_settlements as sale
            on batch.property_id = sale.property_id and date '1970-01-01' + day = sale.sold_on
        group by row_no order by row_no
        """
    )
    is_changed = known["price"] != sales["price"][known["row_no"]]
    if correction is None:
        is_changed &= ~known["was_recorded"]
        if is_changed.any():
            raise _needs_correction(sales, known["row_no"][is_changed], known["price"][is_changed])
    corrects = np.zeros(n_sales, np.int32)
    corrects[known["row_no"]] = np.where(is_changed, known["settlement_no"], -1)
    fresh = {name: v[corrects >= 0] for name, v in (sales | {"corrects": corrects}).items()}
    n_before = reader.value("select count(*) from stored_settlements")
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
    settled = reader.rows(SETTLED_QUERY, {"run_id": run_id, "entry_no": entry_no or 0})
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
        "other_runs": reader.rows(
            f"select run_id, count(*) as n_scored from stored_matches where run_id <> {run_id} "
            f"and entry_no = {entry_no or 0} and outcome = 'scored' group by run_id order by run_id"
        ),
    }
