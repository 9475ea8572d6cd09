"""Builds the empty ledger that ships in the package, so that a new ledger is only a file copy.

In a checkout, `python hatch_build.py` rebuilds it after a change to the SQL. Without it everything
still works, and a new ledger takes a few tenths of a second longer.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE = Path(__file__).parent / "src"


def build_blank(folder: Path) -> Path:
    sys.path.insert(0, str(SOURCE))
    from avmledger.ledger.install import make_blank, prebuilt_blank

    blank = folder / prebuilt_blank().name
    for stale in set(folder.glob("blank-*")) - {blank}:
        stale.unlink()
    if not blank.exists():
        make_blank(blank.with_suffix(".new"))
        blank.with_suffix(".new").rename(blank)
    return blank


class BlankLedgerHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        if version == "editable":
            build_blank(SOURCE / "avmledger" / "sql")
            return
        self._scratch = TemporaryDirectory()
        blank = build_blank(Path(self._scratch.name))
        build_data["force_include"][str(blank)] = f"avmledger/sql/{blank.name}"


if __name__ == "__main__":
    build_blank(SOURCE / "avmledger" / "sql")
