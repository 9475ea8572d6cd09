"""Opening a local file as the container that its bytes, not its name, show it to be."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from avmledger.data.formats.delimited import read_delimited
from avmledger.data.formats.table import Table
from avmledger.data.limits import MAX_BYTES, check_size, unpacked_limit
from avmledger.data.options import ReadOptions
from avmledger.errors import InputError

_PARQUET = b"PAR1\x15"  # With the first byte of a page header, so that no text matches.
_GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BLOCK_BYTES = 16 * 1024**2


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
        cause = "it is a folder, not a file" if isinstance(error, IsADirectoryError) else None
        raise InputError(f"'{path}' cannot be read: {cause or error.strerror}.") from None


def is_parquet(path: Path) -> bool:
    with reading(path):
        if not path.is_file():  # A pipe can be read only once.
            return False
        with path.open("rb") as file:
            return file.read(len(_PARQUET)) == _PARQUET


def read_bytes(path: Path) -> bytes:
    with reading(path), path.open("rb") as file:
        size = path.stat().st_size
        check_size(path.name, size, MAX_BYTES, "bytes")
        return file.read() if size else _read_up_to(file.read, MAX_BYTES, path.name, "bytes")


def read_parquet_file(path: Path, options: ReadOptions) -> tuple[Table, str]:
    """The table and the file's SHA-256, which is worked out meanwhile."""
    from concurrent.futures import ThreadPoolExecutor

    from avmledger.data.formats.parquet import read_parquet

    with reading(path), path.open("rb") as file, ThreadPoolExecutor(1) as pool:
        digest = pool.submit(hashlib.file_digest, file, "sha256")
        return read_parquet(path, path.name, options), digest.result().hexdigest()


def read_table(data: bytes, title: str, options: ReadOptions) -> Table:
    if data.startswith(_GZIP):
        data = _gunzip(data, title)
    if data.startswith(_WORKBOOKS):
        from avmledger.data.formats.workbook import read_workbook

        return read_workbook(data, title, options)
    if data.startswith(_PARQUET):
        from tempfile import TemporaryDirectory

        from avmledger.data.formats.parquet import read_parquet

        with TemporaryDirectory() as folder:
            path = Path(folder, "unpacked.parquet")
            path.write_bytes(data)
            return read_parquet(path, title, options)
    return read_delimited(data, title, options)


def stem(path: Path) -> str:
    """`sales` for sales.csv and sales.csv.gz."""
    name = (path.with_suffix("") if path.suffix.lower() == ".gz" else path).stem
    return name.encode(errors="replace").decode()


def _gunzip(data: bytes, title: str) -> bytes:
    import gzip
    import io
    import zlib

    try:
        with gzip.open(io.BytesIO(data)) as file:
            return _read_up_to(file.read, unpacked_limit(len(data)), title, "bytes when unpacked")
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{title} is a gzip file that is damaged or cut short.") from None


def _read_up_to(read: Callable[[int], bytes], limit: int, title: str, things: str) -> bytes:
    blocks: list[bytes] = []
    size = 0
    while block := read(_BLOCK_BYTES):
        blocks.append(block)
        size += len(block)
        check_size(title, size, limit, things)
    return b"".join(blocks)
