"""From a path, a frame or a reference dataset's name to a table of data rows."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from avmledger.data.formats import files
from avmledger.data.formats.non_sales import set_aside_non_sales
from avmledger.data.formats.table import Table
from avmledger.data.options import ReadOptions
from avmledger.data.references import REFERENCES, Reference, obtain, recognise
from avmledger.errors import InputError
lazy from avmledger.data.formats.frame import read_frame


class Source(NamedTuple):
    name: str
    sha256: str
    table: Table
    reference: Reference | None = None


def open_source(source: object, options: ReadOptions) -> Source:
    if isinstance(source, str) and source.casefold() in REFERENCES:
        reference = REFERENCES[source.casefold()]
        return _from_reference(reference, obtain(reference))
    if not isinstance(source, str | os.PathLike):
        table, sha256 = read_frame(source)
        return Source("frame", sha256, _data_rows(table))

    path = Path(os.path.expanduser(os.fsdecode(source)))  # noqa: PTH111 - Never raises.
    name = (path.with_suffix("") if path.suffix.lower() == ".gz" else path).stem
    name = name.encode(errors="replace").decode()
    if found := files.read_if_parquet(path, options):
        return Source(name, found[1], _data_rows(found[0]))
    data = files.read_bytes(path)
    sha256 = hashlib.sha256(data).hexdigest()
    copied, data = recognise(data, sha256, path)
    if copied:
        return _from_reference(copied, data)
    for reference in REFERENCES.values():
        # Under this name and with no roles given, it can only be meant as the dataset itself.
        if path.name == reference.file_name and options.target is None and options.fits_model:
            try:
                reference.check(data, path)
            except InputError as error:
                raise InputError(f"{error} To audit it as it is, give --target.") from None
    return Source(name, sha256, _data_rows(files.read_table(data, path.name, options)))


def _from_reference(reference: Reference, data: bytes) -> Source:
    table = files.read_table(data, reference.name, reference.fill(ReadOptions()))
    return Source(reference.name, reference.sha256, table, reference)


def _data_rows(table: Table) -> Table:
    if len(table.source_rows) and table.names:
        table = set_aside_non_sales(table)
    if not len(table.body_rows) or not table.names:
        raise InputError(f"There are no data rows in {table.title}.")
    return table
