"""What a page says that it was made from, and its digests. Every later release must read these."""

import hashlib
import html
import json
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import duckdb
import jinja2

from avmledger.errors import InputError
from avmledger.version import VERSION

NO_SEAL = "none"

_CHECKPOINT = r"\d{1,9}:[0-9a-f]{64}"
# Users' text is escaped, so it cannot pass for any of these.
_STAMP = re.compile(r'<meta name="avmledger-page" content="([^"]*)">')
_OWN_DIGEST = re.compile(r'(?<=<meta name="avmledger-digest" content=")[0-9a-f]{0,64}(?=">)')
_SEAL = re.compile(rf'(?<=<code id="seal">)(?:{_CHECKPOINT}|{NO_SEAL}|)(?=</code>)')
_SOURCES = (".py", ".sql", ".html", ".j2", ".css")


@dataclass(frozen=True)
class Stamp:
    kind: str
    ids: list[int]
    checkpoint: str
    software: dict[str, str]
    ledger: str | None  # The file's name, for the page's commands.


@cache
def software() -> dict[str, str]:
    """All that decides a page's bytes. Two builds can share a version, so the sources count too."""
    sources = hashlib.sha256()
    for folder, _, names in sorted(os.walk(Path(__file__).parents[2])):
        for name in sorted(names):
            if name.endswith(_SOURCES):
                sources.update(Path(folder, name).read_bytes())
    libraries = {"duckdb": duckdb.__version__, "jinja2": jinja2.__version__}
    return {"avmledger": VERSION, "build": sources.hexdigest()[:16], **libraries}


def read_page(path: Path) -> str:
    return with_plain_ends(path.read_bytes().decode("utf-8-sig", "surrogateescape"))


def with_plain_ends(text: str) -> str:
    """Mail and Git change the ends of lines, which changes nothing that a reader sees."""
    return re.sub(r"\r+\n", "\n", text)


def read_stamp(page: str, path: Path) -> Stamp:
    written = _STAMP.search(page)
    try:
        given = json.loads(html.unescape(written[1]) if written else "")
        stamp = Stamp(
            given["kind"], given["ids"], given["checkpoint"], given["software"], given.get("ledger")
        )
        is_sound = (
            stamp.kind in ("audit", "comparison")
            and {type(each) for each in stamp.ids} == {int}
            and re.fullmatch(_CHECKPOINT, stamp.checkpoint)
            # These two are printed on the page, and must not be a way to write on it.
            and re.fullmatch(r"[\w.+!-]{1,40}", stamp.software["avmledger"])
            and re.fullmatch(r"[^/]{0,255}", stamp.ledger or "")
        )
    except LookupError, TypeError, ValueError:
        is_sound = False
    if not is_sound:
        raise InputError(f"{path} is not a report that avmledger wrote.")
    return stamp


def content(page: str) -> str:
    """The page without its seal and its own digest, which are known only once it is hashed."""
    return _SEAL.sub("", _OWN_DIGEST.sub("", page, count=1), count=1)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogateescape")).hexdigest()


def completed(draft: str, seal: str | None) -> str:
    page = _SEAL.sub(seal or NO_SEAL, draft, count=1)
    return _OWN_DIGEST.sub(digest(page), page, count=1)


def printed_seal(page: str) -> str | None:
    found = _SEAL.search(page)
    return found[0] if found and ":" in found[0] else None


def is_broken(page: str) -> bool:
    """Whether it no longer has the digest that it carries. Pages of release 0.1.0 carry none."""
    own = _OWN_DIGEST.search(page)
    return own is not None and own[0] != digest(_OWN_DIGEST.sub("", page, count=1))
