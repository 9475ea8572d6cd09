"""Tables as a workbook, or as CSV. Numbers stay numbers, and text is never a formula or a link."""

from collections.abc import Sequence
from pathlib import Path

from avmledger.outputs import FileType, replacing
from avmledger.serialise import write_csv
from avmledger.spreadsheets.sheet import Cell, Link, Sheet
lazy from avmledger.spreadsheets.xlsx import write_xlsx

__all__ = ["SPREADSHEET", "Cell", "Link", "Sheet", "is_workbook", "write_sheets"]

SPREADSHEET = FileType((".csv", ".xlsx"))


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def write_sheets(path: Path, sheets: Sequence[Sheet]) -> None:
    """A workbook if the name ends in .xlsx, or else the first sheet as CSV."""
    if is_workbook(path):
        write_xlsx(path, sheets)
        return
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as out:
        write_csv(out, sheets[0].headings, sheets[0].rows)
