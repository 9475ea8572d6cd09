"""The reference datasets: where they come from, their hashes and their default roles."""

import hashlib
import io
import os
from dataclasses import dataclass, replace
from pathlib import Path
lazy import zipfile

lazy import pooch

from avmledger.data.formats.files import read_bytes
from avmledger.data.options import ReadOptions
from avmledger.errors import InputError
from avmledger.outputs import cache_folder
lazy from avmledger.data.formats.workbook import read_sheets


@dataclass(frozen=True, kw_only=True)
class Archive:
    """A publisher's zip file that holds the dataset as a workbook."""

    url: str
    sha256: str
    workbook: str
    whole_columns: tuple[str, ...]  # Written without a decimal point in the CSV.

    @property
    def file_name(self) -> str:
        return self.url.rpartition("/")[2]


@dataclass(frozen=True, kw_only=True)
class Reference:
    name: str
    sha256: str
    target: str
    id: str
    date: str
    groups: tuple[str, ...]
    credit: str
    archive: Archive | None = None  # None for a dataset that is bundled.

    @property
    def file_name(self) -> str:
        return f"{self.name}.csv"

    def fill(self, options: ReadOptions) -> ReadOptions:
        """The options with this dataset's roles wherever the user gave none."""
        return replace(
            options,
            target=options.target or self.target,
            id=options.id or (self.id,),
            date=options.date or self.date,
            keep=(*options.keep, *(group.partition(":")[0] for group in self.groups)),
        )

    def check(self, data: bytes, origin: object) -> bytes:
        return _verified(data, self.sha256, origin, f"the {self.name} dataset")


REFERENCES = {
    "ames": Reference(
        name="ames",
        sha256="20e05234692d183068c3e8577c924eb18bb5e324bcbdc9b2862a61dd650ecd66",
        target="price",
        id="id",
        date="sold",
        groups=("neighbourhood", "building_type"),
        credit="Dean De Cock and the Ames City Assessor, as published in the R package modeldata "
        "(MIT licence)",
    ),
    "sindian": Reference(
        name="sindian",
        sha256="9d84b73c188d2f1e463b5b7ec342906ed544c702e3b10648389f2f30c07f5be8",
        target="Y house price of unit area",
        id="No",
        date="X1 transaction date",
        groups=("X3 distance to the nearest MRT station:1000",),
        credit="I-Cheng Yeh, Real Estate Valuation, UCI Machine Learning Repository, "
        "doi:10.24432/C5J30W (CC BY 4.0)",
        archive=Archive(
            url="https://archive.ics.uci.edu/static/public/477/real+estate+valuation+data+set.zip",
            sha256="aa437bdac3ca23200258a0a58d251c0af90651aeaf7c7a07aaa714f0f9f25e2c",
            workbook="Real estate valuation data set.xlsx",
            whole_columns=("No", "X4 number of convenience stores"),
        ),
    ),
}


def recognise(data: bytes, sha256: str, path: Path) -> tuple[Reference | None, bytes]:
    """The reference dataset that a file is a copy of, if any, and the bytes to read."""
    for reference in REFERENCES.values():
        if sha256 == reference.sha256:
            return reference, data
        if reference.archive and sha256 == reference.archive.sha256:
            return reference, reference.check(_as_csv(data, reference.archive), path)
    return None, data


def obtain(reference: Reference) -> bytes:
    """The dataset's verified CSV: bundled, from a local copy, or downloaded."""
    archive = reference.archive
    if archive is None:
        path = Path(__file__).with_name(reference.file_name)
        return reference.check(read_bytes(path), path)
    cache = cache_folder()
    for folder in filter(None, [os.environ.get("AVMLEDGER_DATA"), cache]):
        if data := _from_folder(reference, archive, Path(folder)):
            return data
    _download(reference, archive, cache)
    return _from_folder(reference, archive, cache)


def _from_folder(reference: Reference, archive: Archive, folder: Path) -> bytes:
    """The CSV, or no bytes if the folder has neither it nor the publisher's archive."""
    csv_path, archive_path = folder / reference.file_name, folder / archive.file_name
    if os.path.exists(csv_path):  # noqa: PTH110 - Path.exists raises if the folder is closed.
        return reference.check(read_bytes(csv_path), csv_path)
    if not os.path.exists(archive_path):  # noqa: PTH110
        return b""
    packed = _verified(read_bytes(archive_path), archive.sha256, archive_path, "the published file")
    return reference.check(_as_csv(packed, archive), archive_path)


def _download(reference: Reference, archive: Archive, cache: Path) -> None:
    mirror = os.environ.get("AVMLEDGER_MIRROR")
    url = f"{mirror.rstrip('/')}/{archive.file_name}" if mirror else archive.url
    pooch.get_logger().setLevel("WARNING")
    try:
        download = pooch.HTTPDownloader(timeout=15)
        pooch.retrieve(url, f"sha256:{archive.sha256}", archive.file_name, cache, None, download)
    except OSError:
        raise InputError(
            f"The {reference.name} dataset could not be downloaded. Get {archive.url} and put it "
            f"in {cache}, or in a folder named by AVMLEDGER_DATA; "
            "`avmledger run ames` works now, without a download."
        ) from None
    except ValueError as error:  # Pooch's message holds both hashes.
        raise InputError(f"The download from {url} was refused. {error}") from None


def _verified(data: bytes, expected: str, origin: object, what: str) -> bytes:
    if (found := hashlib.sha256(data).hexdigest()) == expected:
        return data
    raise InputError(f"'{origin}' is not {what}: its SHA-256 is {found}, not {expected}.")


def _as_csv(packed: bytes, archive: Archive) -> bytes:
    """The workbook's sheet as CSV, so that the dataset has one hash however it was obtained."""
    with zipfile.ZipFile(io.BytesIO(packed)) as files:
        [sheet] = read_sheets(files.read(archive.workbook), archive.workbook, only="1").values()
    header, *rows = sheet.rows.values()
    formats = ["{:.0f}" if name in archive.whole_columns else "{}" for name in header]
    lines = [",".join(map(str, header)), *(",".join(formats).format(*row) for row in rows)]
    return "".join(f"{line}\r\n" for line in lines).encode()
