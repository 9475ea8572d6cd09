"""The text that a reviewer's key signs, as docs/signoff.md specifies it.

Old signatures are checked against it, so it must never change.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from avmledger.ledger.digest import canonical_json, json_digest
from avmledger.ledger.part import Part

FINDING_COLUMNS = (
    "run_id",
    "regime",
    "topic",
    "statistic",
    "dimension",
    "subgroup",
    "n_sales",
    "estimate",
    "verdict",
    "is_binding",
)
_DECISION_COLUMNS = ("run_id", "reviewer", "decision", "note", "verdict", "signed_at")


def statement(
    signoff: Mapping[str, Any], findings: Sequence[Mapping[str, Any]], checkpoint: str
) -> str:
    """`checkpoint` is that of the ledger as the reviewer saw it, just before the sign-off."""
    rows = [{name: finding[name] for name in FINDING_COLUMNS} for finding in findings]
    digest = json_digest(Part.of_rows("stored_signed_findings", rows).digests())
    decision = {name: signoff[name] for name in _DECISION_COLUMNS}
    return canonical_json({**decision, "findings": digest, "checkpoint": checkpoint})
