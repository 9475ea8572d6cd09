"""The tables, macros and views of this release, read from their SQL files."""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
lazy import tomllib

FORMAT_VERSION = 2
SQL_FOLDER = Path(__file__).parent.parent / "sql"
GLOSSARY = "column_meanings"

_FOLDERS = {"schema": "table", "macros": "macro", "views": "view"}
_TEXT_OR_COMMENT = re.compile(r"('[^']*')|--.*")
# Names that a statement reads from or calls. An alias or a column can share a view's name.
_REFERENCE = re.compile(r"\b(?:from|join)\s+(\w+)|(\w+)\(")
_COLUMN = re.compile(r"^    (\w+) (\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Definition:
    name: str
    kind: str
    source: str

    @cached_property
    def statement(self) -> str:
        return _TEXT_OR_COMMENT.sub(r"\1", self.source)

    @cached_property
    def uses(self) -> list[str]:
        return references(self.statement)

    @property
    def meaning(self) -> str:
        """The comment at the head of the file."""
        lines = takewhile(lambda line: line.startswith("--"), self.source.splitlines())
        return " ".join(line.removeprefix("--").strip() for line in lines)

    @cached_property
    def column_types(self) -> dict[str, str]:
        """A table's columns. Its file lists them one to a line."""
        return dict(_COLUMN.findall(self.statement))


@cache
def released() -> dict[str, Definition]:
    return {
        path.stem: Definition(path.stem, kind, path.read_text("utf-8"))
        for folder, kind in _FOLDERS.items()
        for path in sorted((SQL_FOLDER / folder).rglob("*.sql"), key=lambda path: path.name)
    }


def tables() -> dict[str, Definition]:
    return {name: found for name, found in released().items() if found.kind == "table"}


def to_seal() -> dict[str, Definition]:
    """What an entry of definitions records: the SQL, and the meanings of the views' columns."""
    return released() | {GLOSSARY: Definition(GLOSSARY, "comments", _glossary_text())}


@cache
def fingerprint() -> str:
    sources = [definition.source for definition in to_seal().values()]
    return hashlib.sha256("\0".join(sources).encode()).hexdigest()


def references(sql: str) -> list[str]:
    return [table or function for table, function in _REFERENCE.findall(sql)]


def in_dependency_order(
    names: Iterable[str], among: Mapping[str, Definition], existing: Collection[str] = ()
) -> list[Definition]:
    """The named definitions and all that they use, each after what it uses."""
    ordered: list[Definition] = []
    seen = set(existing)

    def visit(name: str) -> None:
        if name in among and name not in seen:
            seen.add(name)
            for used in among[name].uses:
                visit(used)
            ordered.append(among[name])

    for name in names:
        visit(name)
    return ordered


@cache
def _glossary_text() -> str:
    return "\n".join(file.read_text("utf-8") for file in sorted(SQL_FOLDER.glob("columns/*.toml")))


@lru_cache(2)
def _glossary(text: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(text)


def column_meaning(view: str, column: str, glossary_text: str | None = None) -> str | None:
    glossary = _glossary(glossary_text or _glossary_text())
    return glossary.get(view, {}).get(column) or glossary["everywhere"].get(column)
