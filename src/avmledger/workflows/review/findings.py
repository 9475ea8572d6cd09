"""`check` and `signoff`: a run's verdicts as a gate, and sealed with a reviewer's decision."""

from collections.abc import Sequence

from avmledger.errors import InputError
from avmledger.ledger.part import Part, stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.writer import user_name
from avmledger.wording import nearest

DECISIONS = ("approve", "conditional", "reject")
_SIGNED = (
    "regime",
    "topic",
    "statistic",
    "dimension",
    "subgroup",
    "n_sales",
    "estimate",
    "verdict",
)


def findings(reader: Reader, run_id: int) -> list[Row]:
    """Failures first."""
    return reader.rows(
        f"select * from findings where run_id = {run_id} "
        "order by list_position(['fails', 'unclear', 'holds'], verdict), topic, "
        "case when topic = 'coverage' then round(estimate, 9) end, regime, subgroup_no, statistic"
    )


def check(
    ledger: LedgerFile,
    run_id: int | None = None,
    topics: Sequence[str] = (),
    regimes: Sequence[str] = (),
    strict: bool = False,
) -> Row:
    """A filter that matches nothing is refused: a gate must never pass for lack of findings."""
    with ledger.read() as reader:
        run_id = reader.run_id(run_id)
        found = findings(reader, run_id)
        level = reader.value("select level from runs where run_id = ?", [run_id])
    if not regimes:
        found = [finding for finding in found if finding["is_binding"]]
    for name, wanted in (("topic", topics), ("regime", regimes)):
        present = sorted({finding[name] for finding in found})
        for value in set(wanted) - set(present):
            raise InputError(
                f"Run {run_id} has no findings for the {name} '{value}': {nearest(value, present)}"
            )
        found = [finding for finding in found if not wanted or finding[name] in wanted]
    barred = ("fails", "unclear") if strict else ("fails",)
    passed = not any(finding["verdict"] in barred for finding in found)
    return {"run_id": run_id, "level": level, "passed": passed, "findings": found}


def sign_off(
    ledger: LedgerFile, run_id: int | None, decision: str, reviewer: str | None, note: str
) -> Row:
    if decision not in DECISIONS:
        raise InputError(f"There is no decision '{decision}': {nearest(decision, DECISIONS)}")
    signoff = {
        "reviewer": (reviewer or "").strip() or user_name(),
        "decision": decision,
        "note": note,
    }
    with ledger.write() as writer:
        run_id = writer.run_id(run_id)
        found = findings(writer, run_id)
        parts = [
            Part.of_rows("stored_signoffs", [signoff]),
            Part.of_rows("stored_signed_findings", [{k: f[k] for k in _SIGNED} for f in found]),
        ]
        checkpoint = writer.append("signoff", stamp(parts, run_id=run_id))
    n_fails = sum(f["verdict"] == "fails" and f["is_binding"] for f in found)
    counts = {"n_findings": len(found), "n_fails": n_fails}
    return {"run_id": run_id, **signoff, **counts, "checkpoint": checkpoint}
