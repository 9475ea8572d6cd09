"""Ranking each cascade and drawing each sample again, from the sealed runs."""

import json
from collections.abc import Iterator, Sequence

from avmledger.errors import InputError
from avmledger.ledger.part import Part
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.verify import Problem
from avmledger.ledger.verify.rows import sealed_parts
from avmledger.workflows.cascade.rows import cascade_rows
from avmledger.workflows.sample.sample import sample_rows


def check_choices(reader: Reader) -> Iterator[Problem]:
    """The rows are known to match their digests, so it is enough to compare those."""
    sealed = {(entry_no, part["table"]): part for entry_no, part in sealed_parts(reader.entries())}
    for noun, again in (("cascade", _ranked_again), ("sample", _drawn_again)):
        for row in reader.select(Row, f"stored_{noun}s", "entry_no"):
            entry_no, what = row["entry_no"], f"{noun} {row[f'{noun}_id']}"
            try:
                parts = again(reader, row)
            except (InputError, LookupError, TypeError, ValueError) as error:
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
