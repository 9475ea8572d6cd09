"""Ranking and following each cascade, and drawing each sample again, from the sealed runs."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from avmledger.errors import InputError
from avmledger.ledger.digest import json_digest
from avmledger.ledger.part import Part
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.row_types import RunRow
from avmledger.ledger.verify import Problem
from avmledger.ledger.verify.rows import sealed_parts
from avmledger.workflows.cascade.following import followed, sealed_order
from avmledger.workflows.cascade.rows import cascade_rows
from avmledger.workflows.dataset_rows import stored_sales
from avmledger.workflows.run.record import recorded_options
from avmledger.workflows.run.supplied import stored_figures
from avmledger.workflows.sample.sample import sample_rows

_CANNOT = (InputError, LookupError, TypeError, ValueError)


def check_choices(reader: Reader) -> Iterator[Problem]:
    yield from _check_sealed(reader)
    runs = reader.select(RunRow, "runs", "run_id")
    for run in (run for run in runs if json.loads(run["settings"]).get("cascade")):
        try:
            is_followed = _is_followed(reader, run, runs)
        except _CANNOT:
            is_followed = False
        if not is_followed:
            problem = f"run {run['run_id']} does not follow its cascade's order"
            yield Problem(run["entry_no"], "stored_claims", problem)


def _is_followed(reader: Reader, run: RunRow, runs: Sequence[RunRow]) -> bool:
    settings = json.loads(run["settings"])
    beside = {json_digest(r["settings"]): r for r in runs if r["dataset_id"] == run["dataset_id"]}
    own, *members = (
        stored_figures(reader, each["run_id"], recorded_options(each))
        for each in (run, *(beside[digest] for digest in settings["sources"]["suppliers"]))
    )
    order = sealed_order(reader, settings["cascade"])
    again, _ = followed(order, stored_sales(reader, run["dataset_id"]), members)
    return np.array_equal(again.valuation, own.valuation, equal_nan=True)


def _check_sealed(reader: Reader) -> Iterator[Problem]:
    """The rows are known to match their digests, so it is enough to compare those."""
    sealed = {(entry_no, part["table"]): part for entry_no, part in sealed_parts(reader.entries())}
    for noun, again in (("cascade", _ranked_again), ("sample", _drawn_again)):
        for row in reader.select(Row, f"stored_{noun}s", "entry_no"):
            entry_no, what = row["entry_no"], f"{noun} {row[f'{noun}_id']}"
            try:
                parts = again(reader, row)
            except _CANNOT as error:
                yield Problem(entry_no, f"stored_{noun}s", f"{what} cannot be made again: {error}")
                continue
            for part in parts:
                columns = sealed.get((entry_no, part.table), {}).get("columns", {})
                if {name: seal.split(":")[1] for name, seal in columns.items()} != part.digests():
                    yield Problem(entry_no, part.table, f"{what} is not what its runs give")


def _ranked_again(reader: Reader, row: Row) -> Sequence[Part]:
    suppliers = reader.select(Row, "cascade_suppliers", "run_id", cascade_id=row["cascade_id"])
    ranked = [each["run_id"] for each in suppliers if not each["left_out"]]
    return cascade_rows(reader, ranked, json.loads(row["areas"]), json.loads(row["tiers"]))[1]


def _drawn_again(reader: Reader, row: Row) -> Sequence[Part]:
    return sample_rows(reader, row["run_id"], row["size"], row["strata"])
