"""`check` and `signoff`: a run's verdicts as a gate, and sealed with a reviewer's decision."""

from typing import TypedDict

from avmledger.errors import InputError
from avmledger.ledger.definitions import tables
from avmledger.ledger.part import Part, stamp
from avmledger.ledger.reader import Row
from avmledger.ledger.row_types import Finding, RunRow
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.writer import user_name
from avmledger.options.ledger import CheckOptions, SignoffOptions
from avmledger.wording import nearest


class Checked(TypedDict):
    run_id: int
    level: float
    passed: bool
    findings: list[Finding]


def check(options: CheckOptions, ledger: LedgerFile) -> Checked:
    """A filter that matches nothing is refused: a gate must never pass for lack of findings."""
    with ledger.read() as reader:
        run_id = reader.run_id(options.run)
        found = reader.fetch(Finding, "verdicts/findings", run_id=run_id)
        [run] = reader.select(RunRow, "runs", run_id=run_id)
    if not options.regime:
        found = [finding for finding in found if finding["is_binding"]]
    for name, wanted in (("topic", options.topic), ("regime", options.regime)):
        present = sorted({finding[name] for finding in found})  # type: ignore[literal-required]
        for value in set(wanted) - set(present):
            raise InputError(
                f"Run {run_id} has no findings for the {name} '{value}': {nearest(value, present)}"
            )
        found = [finding for finding in found if not wanted or finding.get(name) in wanted]
    barred = ("fails", "unclear") if options.strict else ("fails",)
    passed = not any(finding["verdict"] in barred for finding in found)
    return {"run_id": run_id, "level": run["level"], "passed": passed, "findings": found}


def sign_off(options: SignoffOptions, ledger: LedgerFile) -> Row:
    signoff = {
        "reviewer": (options.reviewer or "").strip() or user_name(),
        "decision": options.decision,
        "note": options.note or "",
    }
    signed = tables()["stored_signed_findings"].column_types.keys() - {"entry_no", "run_id"}
    with ledger.write() as writer:
        run_id = writer.run_id(options.run)
        found = writer.fetch(Finding, "verdicts/findings", run_id=run_id)
        copies = [{name: v for name, v in finding.items() if name in signed} for finding in found]
        parts = [
            Part.of_rows("stored_signoffs", [signoff]),
            Part.of_rows("stored_signed_findings", copies),
        ]
        checkpoint = writer.append("signoff", stamp(parts, run_id=run_id))
    n_fails = sum(f["verdict"] == "fails" and f["is_binding"] for f in found)
    counts = {"n_findings": len(found), "n_fails": n_fails}
    return {"run_id": run_id, **signoff, **counts, "checkpoint": checkpoint}
