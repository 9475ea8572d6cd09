"""Whether sign-offs are as they were signed and, given allowed signers, by whom."""

import os
from datetime import UTC, datetime
from pathlib import Path

from avmledger import openssh
from avmledger.errors import InputError
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.verify import Problem
from avmledger.options.kinds import PathLike
from avmledger.templating import phrases
from avmledger.workflows.review.statement import statement

_TABLE = "stored_signoffs"
_SIGNED_COLUMNS = ("signed_at", "statement", "signature", "signing_key")


def read_signers(path: PathLike | None) -> str | None:
    if path is None:
        return None
    try:
        return Path(path).expanduser().read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"'{os.fspath(path)}' cannot be read as UTF-8 text: {error}.") from error


def check_signatures(reader: Reader, signers: str | None) -> tuple[list[Problem], list[str]]:
    """Problems and notes. The ledger's seals must have been checked."""
    signoffs = reader.fetch(Row, "verdicts/signoffs_in_chain")
    signed = [row for row in signoffs if any(row[name] is not None for name in _SIGNED_COLUMNS)]
    if problems := [_problem(row, "altered") for row in signed if not _is_as_stated(reader, row)]:
        return problems, []
    if signed and signers is None and not openssh.is_installed():
        return [], [phrases.signoffs.not_checked(len(signed))]
    if problems := [_problem(row, "forged") for row in signed if not _is_genuine(row)]:
        return problems, []
    if signers is None:
        return [], [phrases.signoffs.keys_unknown(len(signed))] if signed else []
    return _check_signers(signoffs, signers)


def _check_signers(signoffs: list[Row], signers: str) -> tuple[list[Problem], list[str]]:
    """A decision that stands must be signed, or stripping a signature would be a way to pass."""
    if not signoffs:
        return [Problem(None, _TABLE, phrases.signoffs.nothing_signed)], []
    problems, notes = [], []
    for row in signoffs:
        if row["signature"] and _is_allowed(row, signers):
            notes.append(phrases.signoffs.proven(row))
        elif row["is_replaced"]:
            notes.append(phrases.signoffs.replaced(row))
        else:
            problems.append(_problem(row, "not_allowed" if row["signature"] else "unsigned"))
    return problems, [] if problems else [*notes, phrases.signoffs.reach(signoffs[-1])]


def _is_as_stated(reader: Reader, row: Row) -> bool:
    findings = reader.select(
        Row, "ledger.stored_signed_findings", "rowid", entry_no=row["entry_no"]
    )
    return bool(row["statement"] == statement(row, findings, row["checkpoint"]))


def _is_genuine(row: Row) -> bool:
    key = openssh.signing_key(row["statement"], row["signature"] or "")
    return key is not None and key == row["signing_key"]


def _is_allowed(row: Row, signers: str) -> bool:
    try:
        time = datetime.fromisoformat(row["signed_at"] or "").replace(tzinfo=UTC)
        return openssh.is_allowed(
            row["statement"], row["signature"], signers, row["reviewer"], time
        )
    except ValueError, OverflowError:  # A time or a name that no honest signer could have given.
        return False


def _problem(row: Row, phrase: str) -> Problem:
    return Problem(row["entry_no"], _TABLE, phrases.signoffs[phrase](row))
