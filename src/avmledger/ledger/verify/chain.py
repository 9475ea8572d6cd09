"""The chain of entries, and whether it extends a checkpoint that was kept elsewhere."""

import re
from collections.abc import Iterator, Sequence

from avmledger.errors import InputError
from avmledger.ledger.digest import NO_PREVIOUS_DIGEST, entry_digest
from avmledger.ledger.reader import Row, is_intact
from avmledger.ledger.verify import Problem

_TABLE = "stored_entries"
_CHECKPOINT = re.compile(r"(?:checkpoint:?\s*)?(\d{1,9}):([0-9a-f]{64})")


def check_chain(entries: Sequence[Row]) -> Iterator[Problem]:
    previous: Row = {"entry_no": 0, "digest": NO_PREVIOUS_DIGEST}
    for entry in entries:
        entry_no = entry["entry_no"]
        if entry_no != previous["entry_no"] + 1:
            yield Problem(entry_no, _TABLE, f"it follows entry {previous['entry_no']}")
        if entry["previous_digest"] != previous["digest"]:
            yield Problem(
                entry_no,
                _TABLE,
                f"it names {entry['previous_digest']} as the digest before it, "
                f"but that is {previous['digest']}",
            )
        if not is_intact(entry):
            yield Problem(
                entry_no,
                _TABLE,
                f"it was sealed as {entry['digest']}, but now hashes to {entry_digest(entry)}",
            )
        previous = entry


def parse_checkpoint(checkpoint: str) -> tuple[int, str]:
    parsed = _CHECKPOINT.fullmatch(checkpoint.strip().rstrip(".").lower())
    if parsed is None:
        raise InputError(
            f"'{checkpoint}' is not a checkpoint: give the entry's number, a colon and all 64 "
            "characters of its digest."
        )
    return int(parsed[1]), parsed[2]


def check_checkpoint(entries: Sequence[Row], checkpoint: str) -> Iterator[Problem]:
    entry_no, digest = parse_checkpoint(checkpoint)
    found = next((entry["digest"] for entry in entries if entry["entry_no"] == entry_no), None)
    if found is None:
        yield Problem(entry_no, _TABLE, "the checkpoint names this entry, but the ledger lacks it")
    elif found != digest:
        yield Problem(entry_no, _TABLE, f"its digest is {found}, but the checkpoint has {digest}")
