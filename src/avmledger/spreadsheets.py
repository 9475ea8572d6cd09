"""Tables as a workbook, or as CSV. Numbers stay numbers, and text is never a formula or a link."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

from avmledger.errors import InputError
from avmledger.outputs import FileType, replacing
from avmledger.serialise import write_csv

SPREADSHEET = FileType((".csv", ".xlsx"))
_MOST_ROWS = 1_048_575  # Under the header.
_WIDEST_PIXELS = 900


@dataclass(frozen=True)
class Sheet:
    name: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    formats: Mapping[str, str] = field(default_factory=dict)  # Excel's, by heading.


def write_sheets(path: Path, sheets: Sequence[Sheet]) -> None:
    """A workbook if the name ends in .xlsx, or else the first sheet as CSV."""
    with replacing(path) as draft:
        if path.suffix.lower() == ".xlsx":
            draft.write_bytes(workbook(sheets))
            return
        with draft.open("w", encoding="utf-8", newline="") as out:
            write_csv(out, sheets[0].headings, sheets[0].rows)


def workbook(sheets: Sequence[Sheet]) -> bytes:
    from xlsxwriter import Workbook

    content = BytesIO()
    settings = {"in_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd"}
    with Workbook(content, settings) as book:
        for sheet in sheets:
            _add(book, sheet)
    return content.getvalue()


def _add(book: Any, sheet: Sheet) -> None:
    if len(sheet.rows) > _MOST_ROWS:
        raise InputError(f"A sheet holds {_MOST_ROWS:,} rows, not {len(sheet.rows):,}: write CSV.")
    page, bold = book.add_worksheet(sheet.name), book.add_format({"bold": True})
    formats = {name: book.add_format({"num_format": form}) for name, form in sheet.formats.items()}
    for column, heading in enumerate(sheet.headings):
        page.write_string(0, column, heading, bold)
        for line, row in enumerate(sheet.rows, 1):
            # Left to choose, the writer takes some text for a formula whatever its settings.
            cell = row[column]
            write = page.write_string if isinstance(cell, str) else page.write
            write(line, column, cell, formats.get(heading))
    page.freeze_panes(1, 0)
    page.autofit(_WIDEST_PIXELS)
