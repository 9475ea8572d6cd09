"""Ids and labels that have lost their leading zeros, or got them back, since they were recorded."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from avmledger.arrays import Texts
from avmledger.data.cells import shown
from avmledger.data.sales.usable import Column
from avmledger.errors import InputError
from avmledger.ledger.reader import Reader, Row

_LEADING_ZEROS = re.compile(r"^0+(?=\d)")


def as_recorded(reader: Reader, ids: Texts) -> Texts:
    """Each id as the ledger spells it. An id that the ledger has exactly is never another."""
    if not len(ids):
        return ids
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
    return np.array([spelling.get(i, i) for i in ids.tolist()], object) if spelling else ids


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
