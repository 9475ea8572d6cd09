"""Ids and labels that are written otherwise than when they were recorded."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from avmledger.arrays import Texts
from avmledger.data.cells import shown
from avmledger.data.sales.usable import Column
from avmledger.data.suppliers.ids import KnownIds
from avmledger.errors import InputError
from avmledger.ledger.reader import Reader, Row

_LEADING_ZEROS = re.compile(r"^0+(?=\d)")


def as_recorded(reader: Reader, ids: Texts, run_id: int, *, is_chosen: bool = True) -> Texts:
    """Each id as the ledger spells it. An id that the ledger has exactly is never another.

    `is_chosen` is false if the ids are as much for the other runs as for this one.
    """
    if not len(ids):
        return ids
    if reader.fetch(Row, "live/supplier_file"):
        spelling = _as_suppliers_match(reader, ids.tolist(), run_id, is_chosen)
    else:
        spelling = _despite_zeros(reader, ids)
    return np.array([spelling.get(i, i) for i in ids.tolist()], object) if spelling else ids


def _as_suppliers_match(
    reader: Reader, ids: list[str], run_id: int, is_chosen: bool
) -> dict[str, str]:
    """A property keeps its first live spelling. One that has none takes that of the run's sales,
    since only under that is a sale of theirs seen to be a known price."""
    found = reader.fetch_arrays("live/known_ids", run_id=run_id)
    known, is_live, is_audited = found["property_id"], found["is_live"], found["is_audited"]
    given = set(ids)
    is_given = np.array([i in given for i in known.tolist()], bool)
    # Two ids of the sales are two properties, however alike.
    spelling = _respellings(known[is_live & (is_given | ~is_audited)], ids)
    spelled = [spelling.get(i, i) for i in ids]
    taken = set(spelled)
    is_taken = np.array([i in taken for i in known.tolist()], bool)
    audited = _respellings(known[is_audited | is_taken], spelled)
    if rivals := _respellings(known[~is_audited & ~is_taken], list(spelling)):
        spelling |= _chosen(reader, spelling, rivals, run_id if is_chosen else None)
    return audited | spelling


def _respellings(known: Texts, ids: list[str]) -> dict[str, str]:
    return KnownIds(known, "the ledger").respellings(ids, "the file")


def _chosen(
    reader: Reader, spelling: dict[str, str], rivals: dict[str, str], run_id: int | None
) -> dict[str, str]:
    """`R0120050` and `r 12 50` are each `R-012-0050`, but not one another. If two suppliers sealed
    them, a sale under the closer one would leave the other supplier unscored, and unseen."""
    both = [*rivals.values(), *(spelling[given] for given in rivals)]
    reader.connection.register("batch", {"property_id": np.array(both, object)})
    runs = defaultdict(set)
    for row in reader.fetch(Row, "live/valuing_runs"):
        runs[row["property_id"]].add(row["run_id"])
    chosen = {}
    for given, rival in rivals.items():
        unscored = runs[rival] - runs[spelling[given]]
        if unscored and run_id is None:
            raise InputError(
                f"The id {shown(given)} could be the ledger's {shown(spelling[given])} or "
                f"{shown(rival)}, which different runs valued: settle the file once for each run, "
                f"as with --run {min(unscored)}."
            )
        if run_id in unscored:
            chosen[given] = rival
    return chosen


def _despite_zeros(reader: Reader, ids: Texts) -> dict[str, str]:
    reader.connection.register("batch", {"property_id": ids})
    spelling: dict[str, str] = {}
    given_as: dict[str, str] = {}
    for row in reader.fetch(Row, "live/respellings"):
        given, (known, *others) = row["given"], row["spellings"]
        if others or known in given_as:
            alike = [given, known, others[0] if others else given_as[known]]
            raise InputError(
                "The ids {}, {} and {} differ only in leading zeros, so it is unclear which are "
                "one property: write the file's ids as they were valued.".format(*map(shown, alike))
            )
        spelling[given], given_as[known] = known, given
    return spelling


def with_known_labels(column: Column, known: Column) -> Column:
    """A label that the run lacks becomes the one label of the run that differs only in zeros."""
    if column.kind != "category" or not (unknown := set(column.labels) - set(known.labels)):
        return column
    alike = defaultdict(list)
    for label in known.labels:
        alike[_LEADING_ZEROS.sub("", label)].append(label)
    matches = {label: alike[_LEADING_ZEROS.sub("", label)] for label in unknown}
    spelled = [matches[n][0] if len(matches.get(n, ())) == 1 else n for n in column.labels]
    code_of = {label: code for code, label in enumerate(sorted(set(spelled)))}
    codes = np.array([*map(code_of.get, spelled), -1], np.int32)
    return replace(column, values=codes[column.values], labels=tuple(code_of))
