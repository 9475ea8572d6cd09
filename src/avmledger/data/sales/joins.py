"""Attributes of areas from a second file, matched to each row by a key."""

import numpy as np

from avmledger.data.cells import shown, take_or_blank
from avmledger.data.formats.delimited import WrongEncoding
from avmledger.data.formats.sources import open_source
from avmledger.data.options import ReadOptions
from avmledger.data.parsing.labels import label_key, read_labels
from avmledger.data.sales.columns import Columns
from avmledger.errors import InputError
from avmledger.options.files import FormOptions, JoinOptions


def join(columns: Columns, asked: JoinOptions) -> None:
    """Adds the other file's columns. A row whose key is not in it has them missing."""
    on, given = str(asked.on), columns.options
    key = columns.find(on, "--on")
    inherited = {"decimal": given.decimal, "date_format": given.date_format}
    options = ReadOptions.given(inherited | FormOptions.of(asked).changed() | {"on": on})
    try:
        areas = Columns(open_source(asked.data, options), options)
    except WrongEncoding as error:  # --encoding is the main file's.
        raise InputError(f"{error.fault}; save it as UTF-8.") from None
    table, area_key = areas.table, areas.find(on, "--on")

    area_rows: dict[str, int] = {}
    labels, codes = read_labels(areas.cells(area_key))
    for row, code in enumerate(codes.tolist()):
        if code >= 0 and area_rows.setdefault(label_key(labels[code]), row) != row:
            raise InputError(
                f"{table.title} has {shown(labels[code])} more than once in '{area_key}' "
                f"({table.row_word} {table.body_rows[row]}); --join needs one row for each."
            )
    labels, codes = read_labels(columns.cells(key))
    rows = np.array([*(area_rows.get(label_key(label), -1) for label in labels), -1])[codes]
    if (rows < 0).all():
        raise InputError(f"No value of '{key}' is found in {table.title}; check --on.")
    for name in (name for name in table.names if name != area_key):
        columns.add_joined(name, take_or_blank(areas.cells(name), rows), key)
