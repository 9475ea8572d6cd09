"""`verify --report`: whether a report is as it was written, was changed, or cannot be checked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from avmledger.errors import InputError
from avmledger.ledger import definitions
from avmledger.ledger.reader import Reader, Row, first, parse_manifest
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.verify.chain import check_checkpoint, parse_checkpoint
from avmledger.outputs import file_hash
from avmledger.report.comparison import draft_comparison
from avmledger.report.evidence import differences, stamp
from avmledger.report.evidence.seal import seals_of
from avmledger.report.snapshot import Snapshot
from avmledger.report.write import draft_report
from avmledger.spreadsheets import is_workbook
from avmledger.templating import phrases

_say = phrases.verify


@dataclass
class Outcome:
    problems: list[str] = field(default_factory=list)  # It is not what it claims to be.
    unchecked: list[str] = field(default_factory=list)  # That can be neither shown nor ruled out.
    notes: list[str] = field(default_factory=list)


def check_report(ledger: LedgerFile, path: Path, checkpoints: Sequence[str] = ()) -> Outcome:
    """The ledger must have been verified, and extend the `checkpoints`."""
    if not path.is_file():
        raise InputError(f"There is no report at {path}.")
    # Whoever can write the ledger can seal a forgery, but not behind a checkpoint kept elsewhere.
    anchored_to = max((parse_checkpoint(each)[0] for each in checkpoints), default=None)
    with ledger.read() as reader:
        if not is_workbook(path):
            return _check_page(reader, path, anchored_to)
        seal = first(seals_of(reader, file_hash(path)))
    if seal is None:
        return Outcome(unchecked=[_say.unknown_workbook(path)])
    return _by_seal(path, seal, anchored_to)


def _check_page(reader: Reader, path: Path, anchored_to: int | None) -> Outcome:
    page = stamp.read_page(path)
    stamped, found, entries = stamp.read_stamp(page, path), stamp.content(page), reader.entries()
    if strangers := list(check_checkpoint(entries, stamped.checkpoint)):
        return Outcome([_say.other_history(strangers[0].detail)])
    snapshot = Snapshot(reader, stamped.checkpoint, stamped)
    try:
        expected = _made_again(snapshot, stamped)
    except InputError as error:
        return Outcome([_say.not_makeable(error)])

    seals = [row for row in snapshot.later_seals() if row["sha256"] == stamp.digest(found)]
    printed = stamp.printed_seal(page)
    is_sealed_here = printed is not None and not list(check_checkpoint(entries, printed))
    is_changed = stamp.is_broken(page) or (
        is_sealed_here and printed not in [row["checkpoint"] for row in seals]
    )
    changed = [_say.changed] * is_changed
    elsewhere = [_say.sealed_elsewhere] * (printed is not None and not is_sealed_here)
    if found == expected:
        return Outcome(changed, notes=[] if is_changed else [_say.matches(path), *elsewhere])
    if stamped.software == stamp.software():
        return Outcome(differences.in_lines(found, expected))

    n_compared, differing = differences.in_figures(found, expected)
    if is_changed:
        return Outcome(changed + differing)
    compared = [_say.compared(stamped.software["avmledger"], n_compared, differing), *differing]
    if not seals:
        return Outcome(unchecked=[_say.no_seal(path, stamped.software), *elsewhere, *compared])
    manifest = parse_manifest(entries[seals[0]["entry_no"] - 1]["manifest"])
    has_our_rules = manifest.get("definitions") == definitions.fingerprint()
    if differing and has_our_rules and anchored_to is None:
        return Outcome(unchecked=[_say.doubtful_seal(path, seals[0]), *compared])
    outcome = _by_seal(path, seals[0], anchored_to)
    (outcome.unchecked or outcome.notes).extend(elsewhere + compared)
    return outcome


def _by_seal(path: Path, seal: Row, anchored_to: int | None) -> Outcome:
    if anchored_to is not None and seal["entry_no"] > anchored_to:
        return Outcome(unchecked=[_say.late_seal(path, seal)])
    return Outcome(notes=[_say.as_sealed(path, seal, anchored_to is not None)])


def _made_again(snapshot: Snapshot, stamped: stamp.Stamp) -> str:
    if stamped.kind == "comparison":
        return draft_comparison(snapshot, stamped.ids[0]).html
    return draft_report(snapshot, [snapshot.run_id(run_id) for run_id in stamped.ids]).html
