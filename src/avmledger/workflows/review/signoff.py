"""`signoff`: a reviewer's decision, sealed with the verdict and the findings as they stand."""

from avmledger.errors import InputError
from avmledger.ledger.definitions import tables
from avmledger.ledger.judgement import judge
from avmledger.ledger.overview import run_overview
from avmledger.ledger.part import Part, stamp
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.writer import user_name
from avmledger.options.ledger import SignoffOptions
from avmledger.templating import phrases
from avmledger.wording import listed


def sign_off(options: SignoffOptions, ledger: LedgerFile) -> Row:
    signed = tables()["stored_signed_findings"].column_types.keys() - {"entry_no", "run_id"}
    with ledger.write() as writer:
        run_id = _only_run(writer, options.run)
        writer.keep("findings", [run_id])
        judged = judge(writer, run_id)
        signoff = {
            "reviewer": (options.reviewer or "").strip() or user_name(),
            "decision": options.decision,
            "note": options.note or "",
            "verdict": judged["verdict"],
        }
        has_note = bool((options.note or "").strip())
        if judged["verdict"] == "fails" and options.decision != "reject" and not has_note:
            raise InputError(f"Run {run_id} fails, so approving it needs a --note that says why.")
        found = judged["findings"]
        copies = [{name: v for name, v in finding.items() if name in signed} for finding in found]
        parts = [
            Part.of_rows("stored_signoffs", [signoff]),
            Part.of_rows("stored_signed_findings", copies),
        ]
        checkpoint = writer.append("signoff", stamp(parts, run_id=run_id))
    n_fails = sum(f["verdict"] == "fails" and f["is_binding"] for f in found)
    counts = {"n_findings": len(found), "n_fails": n_fails}
    return {"run_id": run_id, **signoff, **counts, "checkpoint": checkpoint}


def _only_run(reader: Reader, wanted: int | None) -> int:
    run_ids = reader.run_ids([wanted])
    if len(run_ids) > 1:
        runs = (f"{i} ({phrases.runs.title(run_overview(reader, i))})" for i in run_ids)
        raise InputError(
            f"Which run is this decision on: {listed(runs, last='or')}? "
            f"Give its number, as in `avmledger signoff {run_ids[0]} …`."
        )
    return run_ids[0]
