"""Where two pages differ: line by line if one release wrote both, or else figure by figure."""

import html
import re
from collections import Counter
from difflib import SequenceMatcher
from itertools import zip_longest

from avmledger.templating import phrases

_HEADING = re.compile(r"<h[1-4][^>]*>(.*?)</h[1-4]>")
_TAG = re.compile(r"<[^>]*>")
_VERDICT = re.compile(r">Verdict: (\w+)<")
_COLUMN = re.compile(r"<th [^>]*>(.*?)</th>", re.DOTALL)
_CELL = re.compile(r"<td([^>]*)>(.*?)</td>", re.DOTALL)
_NAMING = re.compile(r'class="(?:text|word|code)"')
_MOST_DIFFERENCES = 10
_CONTEXT = 40

Place = tuple[int, str, str, str]  # Which of the page's runs, the table, the row and the column.


def in_lines(found: str, expected: str) -> list[str]:
    has, gives = found.split("\n"), expected.split("\n")
    details = []
    for change, i, i_end, j, j_end in SequenceMatcher(None, has, gives).get_opcodes():
        if change != "equal":
            headings = _HEADING.findall("".join(gives[:j]))
            excerpts = _excerpts(" ".join(has[i:i_end]), " ".join(gives[j:j_end]))
            details.append(phrases.verify.line(i + 1, _text("".join(headings[-1:])), *excerpts))
    return _cut(details)


def in_figures(found: str, expected: str) -> tuple[int, list[str]]:
    """How many figures both pages give in the same form, and those of them that differ."""
    has, gives = _figures(found), _figures(expected)
    shared = [at for at in has if at in gives and _form(has[at]) == _form(gives[at])]
    differing = [at for at in shared if has[at] != gives[at]]
    return len(shared), _cut([phrases.verify.cell(*at[1:], has[at], gives[at]) for at in differing])


def _figures(page: str) -> dict[Place, str]:
    cells: list[tuple[Place, str]] = []
    for number, part in enumerate(page.split('<section class="summary"')):
        cells += [((number, "", "", ""), verdict) for verdict in _VERDICT.findall(part)[:1]]
        for figure in part.split("<figure")[1:]:
            title = _text("".join(_HEADING.findall(figure)[:1]))
            columns = [*map(_text, _COLUMN.findall(figure))]
            for row in filter(None, map(_CELL.findall, figure.split("<tr"))):
                names = [_text(text) for kind, text in row if _NAMING.search(kind)]
                name = ", ".join(names) or _text(row[0][1])
                cells += [
                    ((number, title, name, column), _text(text))
                    for column, (kind, text) in zip(columns, row, strict=False)
                    if not _NAMING.search(kind)
                ]
    times = Counter(at for at, _ in cells)
    return {at: text for at, text in cells if times[at] == 1}


def _form(cell: str) -> str:
    """Releases may round or word a figure differently, and such cells cannot be compared."""
    unsigned = re.sub(r"[-+]?\d[\d,]*(\.\d+)?", lambda n: "0" * (1 + len(n[1] or "")), cell)
    return re.sub("holds|fails|unclear", "verdict", unsigned)


def _cut(details: list[str]) -> list[str]:
    n_more = len(details) - _MOST_DIFFERENCES
    return details[:_MOST_DIFFERENCES] + [phrases.verify.more_places(n_more)] * (n_more > 0)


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
