"""`verify --report`: whether a page is just what the ledger gives."""

import html
import json
import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path

from avmledger.errors import InputError
from avmledger.ledger.reader import Row
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.verify import Problem
from avmledger.ledger.verify.chain import check_checkpoint
from avmledger.report.comparison import draft_comparison
from avmledger.report.page import STAMP_NAME, Draft, software
from avmledger.report.snapshot import Snapshot
from avmledger.report.write import draft_report

_STAMP = re.compile(rf'<meta name="{STAMP_NAME}" content="([^"]*)">')
_CHECKPOINT = re.compile(r"\d{1,9}:[0-9a-f]{64}")
_HEADING = re.compile(r"<h[1-4][^>]*>(.*?)</h[1-4]>")
_TAG = re.compile(r"<[^>]*>")
_MOST_DIFFERENCES = 10
_CONTEXT = 40


@dataclass(frozen=True)
class _Stamp:
    kind: str
    ids: list[int]
    checkpoint: str
    software: dict[str, str]


def report_problems(ledger: LedgerFile, path: Path) -> list[Problem]:
    """Make the page again, as of its own checkpoint, and compare the two."""
    if not path.is_file():
        raise InputError(f"There is no report at {path}.")
    found = path.read_bytes().decode("utf-8-sig", errors="replace")
    stamp = _read_stamp(found, path)
    with ledger.read() as reader:
        entries = reader.select(Row, "ledger.stored_entries", "entry_no")
        if strangers := list(check_checkpoint(entries, stamp.checkpoint)):
            detail = f"it was not made from this ledger's history: {strangers[0].detail}"
            return [Problem(strangers[0].entry_no, str(path), detail)]
        try:
            expected = _made_again(Snapshot(reader, stamp.checkpoint), stamp)
        except InputError as error:
            return [Problem(None, str(path), f"it cannot be made from its checkpoint: {error}")]
    details = _differences(_lines(found), _lines(expected.finished()))
    if details and stamp.software != software():
        details.insert(0, _other_software(stamp.software))
    return [Problem(None, str(path), detail) for detail in details]


def _read_stamp(page: str, path: Path) -> _Stamp:
    written = _STAMP.search(page)
    try:
        stamp = _Stamp(**json.loads(html.unescape(written[1]) if written else ""))
        is_sound = (
            stamp.kind in ("audit", "comparison")
            and {type(each) for each in stamp.ids} == {int}
            and isinstance(stamp.software, dict)
            and _CHECKPOINT.fullmatch(stamp.checkpoint)
        )
    except (TypeError, ValueError):
        is_sound = False
    if not is_sound:
        raise InputError(f"{path} is not a report that avmledger wrote.")
    return stamp


def _made_again(snapshot: Snapshot, stamp: _Stamp) -> Draft:
    if stamp.kind == "comparison":
        return draft_comparison(snapshot, stamp.ids[0])
    return draft_report(snapshot, [snapshot.run_id(run_id) for run_id in stamp.ids])


def _lines(page: str) -> list[str]:
    """Mail and Git change the ends of lines, which changes nothing that a reader sees."""
    return re.split(r"\r*\n", page)


def _differences(found: list[str], expected: list[str]) -> list[str]:
    if found == expected:
        return []
    details = []
    for change, i, i_end, j, j_end in SequenceMatcher(None, found, expected).get_opcodes():
        if change != "equal":
            headings = _HEADING.findall("".join(expected[:j]))
            under = f", under '{_text(headings[-1])}'," if headings else ""
            has, gives = _excerpts(" ".join(found[i:i_end]), " ".join(expected[j:j_end]))
            details.append(f"line {i + 1}{under} has '{has}' where the ledger gives '{gives}'")
    if len(details) > _MOST_DIFFERENCES:
        details[_MOST_DIFFERENCES:] = [f"{len(details) - _MOST_DIFFERENCES:,} more places differ"]
    return details


def _excerpts(found: str, expected: str) -> tuple[str, str]:
    """Both around their first difference: the words if those differ, and otherwise the markup."""
    if _text(found) != _text(expected):
        found, expected = _text(found), _text(expected)
    pairs = enumerate(zip_longest(found, expected))
    at = next((i for i, (has, gives) in pairs if has != gives), 0)
    around = slice(max(0, at - _CONTEXT), at + _CONTEXT)
    return found[around], expected[around]


def _text(markup: str) -> str:
    return " ".join(html.unescape(_TAG.sub(" ", markup)).split())


def _other_software(used: dict[str, str]) -> str:
    changes = ", ".join(
        f"{name} {used.get(name)} (here {release})"
        for name, release in software().items()
        if used.get(name) != release
    )
    return (
        f"it says that it was written with {changes}, which may explain the differences: "
        "check it again with that software"
    )
