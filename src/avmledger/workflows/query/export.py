"""`export`: the ledger as Parquet files, with a manifest."""

import shutil
from pathlib import Path

from avmledger.errors import InputError, LedgerError
from avmledger.ledger import definitions
from avmledger.ledger.connection import quoted
from avmledger.ledger.query import write_parquet
from avmledger.ledger.reader import Reader, Row, selection
from avmledger.ledger.store import LedgerFile
from avmledger.outputs import draft_of, file_hash
from avmledger.serialise import to_json
from avmledger.version import VERSION
from avmledger.workflows.verify.verify import check_seals

# Steps towards other views, or figures for every split and subgroup: large, and seldom wanted.
_LEFT_OUT = {
    "accuracy",
    "accuracy_findings",
    "alarm_findings",
    "area_gaps",
    "availability_findings",
    "coverage_by_level",
    "coverage_findings",
    "row_findings",
    "fairness_findings",
    "group_accuracy_findings",
    "group_findings",
    "chasing_findings",
    "chasing_ranks",
    "group_ranges",
    "issued_findings",
    "judged_sales",
    "spatial_findings",
    "live_findings",
    "miss_laws",
    "order_findings",
    "ratio_findings",
    "ratio_summary",
    "regime_summary",
    "sale_results",
    "split_dates",
    "stated_findings",
    "stated_moments",
    "subgroup_sales",
    "width_findings",
}
# For the judged split only.
NARROWED = {"ratio_study": "ratio_table('split')"}


def export(ledger: LedgerFile, folder: Path) -> Row:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already holds something: name a new or empty folder.")
    ledger.require()
    target = folder.resolve()
    draft = draft_of(folder)
    draft.mkdir(parents=True)
    try:
        with ledger.read(allowed=draft) as reader:
            if not (seals := check_seals(reader)):
                raise LedgerError(f"The ledger is not as it was sealed ({seals.problems[0]}).")
            names = [n for n, d in definitions.released().items() if d.kind == "view"]
            names = [n for n in names if n not in _LEFT_OUT]
            names += sorted(row["table_name"] for row in reader.select(Row, "datasets"))
            if run_ids := reader.all_run_ids():
                reader.keep("findings", run_ids)
            files: list[Row] = []
            for name in names:
                ledger.listener.progress("Exporting", len(files), len(names))
                files.append(_write(reader, name, draft))
        manifest = {"avmledger": VERSION, "checkpoint": seals.checkpoint, "files": files}
        (draft / "manifest.json").write_text(to_json(manifest) + "\n", "utf-8")
        target.mkdir(exist_ok=True)
        for written in sorted(draft.iterdir(), key=lambda path: path.name == "manifest.json"):
            written.rename(target / written.name)
    finally:
        shutil.rmtree(draft)
    return manifest


def _write(reader: Reader, name: str, folder: Path) -> Row:
    if not name.isidentifier():
        raise LedgerError(f"The ledger has a table that avmledger did not name: {name!r}.")
    path = folder / f"{name}.parquet"
    n_rows = write_parquet(reader, selection(NARROWED.get(name, quoted(name))), path)
    return {"file": path.name, "rows": n_rows, "sha256": file_hash(path)}
