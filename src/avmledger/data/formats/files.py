"""Opening a local file as the container that its bytes, not its name, show it to be."""

import hashlib
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
lazy import gzip
lazy import io
lazy import zlib
lazy from tempfile import TemporaryDirectory

from avmledger.data.formats.delimited import read_delimited
from avmledger.data.formats.table import Table
from avmledger.data.limits import MAX_BYTES, check_size, unpacked_limit
from avmledger.data.options import ReadOptions
from avmledger.errors import InputError
lazy from avmledger.data.formats.parquet import read_parquet
lazy from avmledger.data.formats.workbook import read_workbook

_PARQUET = b"PAR1\x15"  # With the first byte of a page header, so that no text matches.
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BLOCK_BYTES = 16 * 1024**2
_FOREIGN = {
    "an SPSS file": rb"\$FL[23]|.{40}ASCII SPSS PORT",
    "a Stata file": rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01",
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "a dBase file": rb"[\x03-\x05\x30-\x32\x83\x8b\xf5].[\x01-\x0c][\x01-\x1f].{3}\0",
    "a database": rb"SQLite format 3|.{4}Standard (Jet|ACE) DB|.{8}DUCK.\0",
    "an Arrow file": rb"ARROW1\0",
    "a PDF": rb"%PDF-",
    "packed in a way other than gzip": rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|Rar!\x1a",
    "HTML, XML or JSON": rb'(?i)(\xef\xbb\xbf)?\s*(<!doctype|<html|<\?xml|<table|\[?\s*\{\s*")',
}


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns the system's refusals to read `path` into sentences."""
    try:
        if "\0" in str(path):
            raise FileNotFoundError
        yield
    except FileNotFoundError:
        raise InputError(f"There is no file '{path}'.") from None
    except OSError as error:
        cause = "it is a folder, not a file" if path.is_dir() else error.strerror
        raise InputError(f"'{path}' cannot be read: {cause}.") from None


def read_bytes(path: Path) -> bytes:
    with reading(path), path.open("rb") as file:
        size = path.stat().st_size
        check_size(path.name, size, MAX_BYTES, "bytes")
        return file.read() if size else _read_up_to(file.read, MAX_BYTES, path.name, "bytes")


def read_if_parquet(path: Path, options: ReadOptions) -> tuple[Table, str] | None:
    """A Parquet file's table and its SHA-256, which is worked out meanwhile."""
    with reading(path):
        if not path.is_file():  # A pipe can be read only once.
            return None
        with path.open("rb") as file:
            if not file.peek().startswith(_PARQUET):
                return None
            with ThreadPoolExecutor(1) as pool:
                digest = pool.submit(hashlib.file_digest, file, "sha256")
                return read_parquet(path, path.name, options), digest.result().hexdigest()


def read_table(data: bytes, title: str, options: ReadOptions) -> Table:
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data, title)
    if data.startswith(_WORKBOOKS):
        return read_workbook(data, title, options)
    if data.startswith(_PARQUET):
        with TemporaryDirectory() as folder:
            Path(folder, "unpacked").write_bytes(data)
            return read_parquet(Path(folder, "unpacked"), title, options)
    for kind, start in _FOREIGN.items():
        if re.match(start, data[:200], re.DOTALL):
            raise InputError(f"{title} is {kind}; save its table as CSV, xlsx or Parquet.")
    return read_delimited(data, title, options)


def _gunzip(data: bytes, title: str) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as file:
            return _read_up_to(file.read, unpacked_limit(len(data)), title, "bytes when unpacked")
    except OSError, EOFError, zlib.error:
        raise InputError(f"{title} is a gzip file that is damaged or cut short.") from None


def _read_up_to(read: Callable[[int], bytes], limit: int, title: str, things: str) -> bytes:
    blocks: list[bytes] = []
    while block := read(_BLOCK_BYTES):
        blocks.append(block)
        check_size(title, sum(map(len, blocks)), limit, things)
    return b"".join(blocks)
