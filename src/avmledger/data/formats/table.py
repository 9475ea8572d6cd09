"""Named columns of cells: what every container is turned into before any check."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from avmledger.arrays import Ints
from avmledger.coordinates import is_coordinate
from avmledger.data.cells import Cells, Packed, take
from avmledger.data.options import ReadOptions
from avmledger.data.parsing.labels import spell

_RESERVED = frozenset({"sale_no", "rowid"})  # The ledger's key, and DuckDB's.
_STRING_LITERAL = re.compile(r"""("[^"]*")|'[^']*'""")


@dataclass(frozen=True)
class Table:
    title: str  # How a message names the source.
    names: tuple[str, ...]
    contents: Mapping[str, Cells | Packed]  # A container may leave out unused columns.
    source_rows: Ints
    row_word: str = "row"
    is_comma_separated: bool = False
    counts_from_1904: bool = False  # As some workbooks count their serial days.
    remarks: dict[str, int] = field(default_factory=dict)
    declared_categories: frozenset[str] = frozenset()
    # Rows that hold no sale, such as totals, by source row, and the positions of all the others.
    set_aside: dict[int, str] = field(default_factory=dict)
    body: Ints | None = None

    def cells(self, name: str) -> Cells:
        content = self.contents[name]
        cells = content.unpack() if isinstance(content, Packed) else content
        return cells if self.body is None else take(cells, self.body)

    @property
    def body_rows(self) -> Ints:
        return self.source_rows if self.body is None else self.source_rows[self.body]


def tidy(name: object) -> str:
    return " ".join(spell(name if isinstance(name, float) else str(name)).replace("\0", "").split())


def folded(name: object) -> str:
    """The form in which two spellings of a name are the same."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def unique_names(headings: Iterable[object], taken: Iterable[str] = ()) -> tuple[str, ...]:
    """Names that are not empty and differ in more than letter case.

    Twins become price_1 and price_2, so that neither is picked by default.
    """
    stems = [tidy(heading) or f"column_{n}" for n, heading in enumerate(headings, start=1)]
    stems = [f"{stem}_" if folded(stem) in _RESERVED else stem for stem in stems]
    uses = Counter(map(folded, [*taken, *stems]))
    seen = set(uses)
    names = []
    for stem in stems:
        name, copy = stem, 0
        while uses[folded(stem)] > 1 and folded(name) in seen:
            copy += 1
            name = f"{stem}_{copy}"
        seen.add(folded(name))
        names.append(name)
    return tuple(names)


def spellings(name: str) -> set[str]:
    """The folded names by which a user may mean this column."""
    key = folded(name)
    return {key, key[:-1]} if key[:-1] in _RESERVED and key.endswith("_") else {key}


def named_columns(options: ReadOptions) -> set[str]:
    """Every column that the options give a role, folded."""
    roles = [options.target, options.date, *options.join_keys, *options.id, *options.sale_key]
    roles += [*options.asked_for, *options.category, *options.keep]
    return {folded(name) for name in [*roles, *options.numbers, *options.dates] if name}


def may_be_used(name: str, options: ReadOptions) -> bool:
    takes_any = options.fits_model and not options.feature
    return (
        (takes_any and folded(name) not in map(folded, options.ignore))
        or not spellings(name).isdisjoint(named_columns(options))
        or any(is_mentioned(name, sql) for sql in (*options.derive, *options.where))
        or (not options.fits_model and is_coordinate(name))
    )


def is_mentioned(name: str, sql: str) -> bool:
    code = folded(_STRING_LITERAL.sub(lambda match: match[1] or " ", sql))
    word = re.escape(folded(name).replace('"', '""'))
    return re.search(rf"(?<!\w){word}(?!\w)", code) is not None
