"""`signoff`: a reviewer's decision, sealed with the verdict and the findings as they stand."""

import os
from datetime import UTC, datetime

from avmledger import openssh
from avmledger.errors import InputError, LedgerError
from avmledger.ledger.judgement import judge, keep_deciding_findings
from avmledger.ledger.overview import run_overview
from avmledger.ledger.part import Part, stamp
from avmledger.ledger.reader import Reader, Row, without
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.writer import Writer, user_name
from avmledger.options.ledger import SignoffOptions
from avmledger.templating import phrases
from avmledger.wording import listed
from avmledger.workflows.review.statement import FINDING_COLUMNS, statement
from avmledger.workflows.verify.verify import check_seals

MOST_SALES_FOR_EVERY_TOPIC = 100_000


def sign_off(options: SignoffOptions, ledger: LedgerFile) -> Row:
    if options.key is None:
        with ledger.write() as writer:
            return _record(writer, *_decide(writer, options))
    ledger.require()
    ledger.check_recordable()
    # A passphrase can take any time, so the ledger is not held for it.
    while True:
        with ledger.read() as reader:
            _refuse_broken_seals(reader)
            signoff, findings = _decide(reader, options)
            checkpoint = reader.checkpoint
        signoff = _signed(signoff, findings, checkpoint, os.fspath(options.key))
        with ledger.write() as writer:
            if writer.checkpoint == checkpoint:
                return _record(writer, signoff, findings)
        ledger.listener.waiting(phrases.signoffs.signing_again)


def _decide(reader: Reader, options: SignoffOptions) -> tuple[Row, list[Row]]:
    run_id = _only_run(reader, options.run)
    keep_deciding_findings(reader, [run_id], MOST_SALES_FOR_EVERY_TOPIC)
    judged = judge(reader, run_id)
    has_note = bool((options.note or "").strip())
    if judged["verdict"] == "fails" and options.decision != "reject" and not has_note:
        raise InputError(f"Run {run_id} fails, so approving it needs a --note that says why.")
    signoff = {
        "run_id": run_id,
        "reviewer": (options.reviewer or "").strip() or user_name(),
        "decision": options.decision,
        "note": options.note or "",
        "verdict": judged["verdict"],
        **dict.fromkeys(("signed_at", "statement", "signature", "signing_key")),
    }
    findings = [
        {name: finding.get(name) for name in FINDING_COLUMNS} | {"run_id": run_id}
        for finding in judged["findings"]
    ]
    return signoff, findings


def _signed(signoff: Row, findings: list[Row], checkpoint: str, key: str) -> Row:
    signoff = signoff | {"signed_at": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}"}
    text = statement(signoff, findings, checkpoint)
    signature = openssh.sign(text, key)
    fingerprint = openssh.signing_key(text, signature)
    if fingerprint is None:
        raise InputError(f"ssh-keygen does not accept the signature that it made with {key}.")
    return signoff | {"statement": text, "signature": signature, "signing_key": fingerprint}


def _record(writer: Writer, signoff: Row, findings: list[Row]) -> Row:
    parts = [
        Part.of_rows("stored_signoffs", [without(signoff, "run_id")]),
        Part.of_rows("stored_signed_findings", [without(row, "run_id") for row in findings]),
    ]
    checkpoint = writer.append("signoff", stamp(parts, run_id=signoff["run_id"]))
    n_fails = sum(row["verdict"] == "fails" and row["is_binding"] for row in findings)
    return {**signoff, "n_findings": len(findings), "n_fails": n_fails, "checkpoint": checkpoint}


def _refuse_broken_seals(reader: Reader) -> None:
    """Otherwise the key would vouch for a verdict that the sealed rows do not give."""
    if problems := check_seals(reader).problems:
        raise LedgerError(
            f"{reader.path} has changed since it was sealed ({problems[0]}), so nothing is "
            "signed: run `avmledger verify` for the details."
        )


def _only_run(reader: Reader, wanted: int | None) -> int:
    run_ids = reader.run_ids([wanted])
    if len(run_ids) > 1:
        runs = (f"{i} ({phrases.runs.title(run_overview(reader, i))})" for i in run_ids)
        raise InputError(
            f"Which run is this decision on: {listed(runs, last='or')}? "
            f"Give its number, as in `avmledger signoff {run_ids[0]} …`."
        )
    return run_ids[0]
