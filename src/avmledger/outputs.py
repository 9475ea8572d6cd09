"""Writing a file so that no other is lost."""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

lazy from platformdirs import user_cache_path

from avmledger.errors import InputError
from avmledger.wording import listed

_DUCKDB_MAGIC_AT = slice(8, 12)
_SIGNATURE_BYTES = 1024


@dataclass(frozen=True)
class FileType:
    endings: tuple[str, ...]
    # Text near the start of a file that shows it to be ours, wherever it was written.
    signature: bytes | None = None


REPORT = FileType((".html", ".htm"), b'<meta name="avmledger-page"')
REPORT_OR_WORKBOOK = FileType((*REPORT.endings, ".xlsx"), REPORT.signature)


def check_output(
    path: Path,
    file_type: FileType,
    guarded: Mapping[str, Iterable[Path]],
    audited_hashes: Collection[str],
    force: bool,
) -> None:
    """`guarded` are files by what they are. Not even `force` replaces them, or an audited file."""
    if path.is_dir():
        raise InputError(f"{path} is a folder: name the file to write.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write {path.name} in.")
    for what, others in guarded.items():
        if any(_is_same(path, other) for other in others):
            raise InputError(f"{path} is {what}: choose another file to write.")
    if _is_stream(path):
        return
    if path.suffix.lower() not in file_type.endings:
        endings = listed(file_type.endings, last="or")
        raise InputError(f"{path} is no name for this output, which must end in {endings}.")
    # A link's name picks the format, and its target is what gets replaced.
    if (target := path.resolve()).suffix.lower() != path.suffix.lower():
        raise InputError(f"{path} is a link to {target.name}, which must end in {path.suffix} too.")
    if not is_writable(path):
        raise InputError(f"There is no permission to write {path}.")
    if not path.exists() or not path.stat().st_size:
        return
    with path.open("rb") as existing:
        start, digest = existing.read(_SIGNATURE_BYTES), file_hash(path)
    if start[_DUCKDB_MAGIC_AT] == b"DUCK":
        raise InputError(f"{path} is a DuckDB database: choose another file to write.")
    if digest in audited_hashes:
        raise InputError(f"{path} is an input of this ledger: choose another file to write.")
    is_signed = file_type.signature is not None and file_type.signature in start
    if not (force or is_signed or _last_written(path) == digest):
        raise InputError(
            f"{path} exists, and is not as avmledger wrote it: choose another file, or replace it "
            "with --force."
        )


def is_writable(path: Path) -> bool:
    """Whether the file can be changed, and others made beside it. Only trying tells on Windows."""
    try:
        draft = draft_of(path)
        draft.touch()
        draft.unlink()
    except OSError:
        return False
    return not path.exists() or os.access(path, os.W_OK)


def draft_of(path: Path) -> Path:
    target = path.resolve()
    return target.with_name(f".{target.name}.{os.urandom(4).hex()}.new")


def cache_folder() -> Path:
    return Path(os.environ.get("AVMLEDGER_CACHE") or user_cache_path("avmledger"))


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_same(path: Path, other: Path) -> bool:
    if path.exists() and other.exists():
        return path.samefile(other)
    return path.resolve() == other.resolve()


def _is_stream(path: Path) -> bool:
    """Such as a pipe, or /dev/stdout wherever it leads."""
    return (path.exists() and not path.is_file()) or path.as_posix().startswith("/dev/std")


def _receipt(path: Path) -> Path:
    """Holds the hash of what was last written there, since a CSV file has no room for a mark."""
    return cache_folder() / "outputs" / hashlib.sha256(bytes(path.resolve())).hexdigest()


def _last_written(path: Path) -> str | None:
    with suppress(OSError):
        return _receipt(path).read_text()
    return None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Where to write, so that a failure midway leaves any older file at `path` as it was."""
    if _is_stream(path):
        yield path
        return
    draft = draft_of(path)
    try:
        if path.exists():
            draft.touch(0o600)
            shutil.copymode(path, draft)
        yield draft
        draft.replace(path.resolve())
    finally:
        draft.unlink(missing_ok=True)
    with suppress(OSError):  # With no receipt, the next write only needs --force.
        _receipt(path).parent.mkdir(parents=True, exist_ok=True)
        _receipt(path).write_text(file_hash(path))
