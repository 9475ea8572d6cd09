"""Which columns a user's --where conditions rest on."""

from collections.abc import Collection, Iterable
from itertools import pairwise

import duckdb

from avmledger.data.formats.table import is_mentioned


def formulas_of(derive: Iterable[str]) -> dict[str, str]:
    parts = (definition.partition("=") for definition in derive)
    return {name.strip().strip('"'): sql for name, _, sql in parts}


def made_of(columns: Iterable[str], derive: Iterable[str]) -> set[str]:
    """These columns, and those derived from them."""
    names = set(columns)
    for name, sql in formulas_of(derive).items():
        if any(is_mentioned(known, sql) for known in names):
            names.add(name)
    return names


def chooses_by(
    condition: str, figures: Collection[str], price: str, derive: Collection[str], names: list[str]
) -> bool:
    """Whether it names a figure, or what one is derived from. `names` are the file's columns.

    One of several parts, such as a building's value, counts only if it is set against the price.
    """

    def names_any(columns: Iterable[str]) -> bool:
        return any(is_mentioned(name, condition) for name in made_of(columns, derive))

    wholes, parts = set(figures), set(figures)
    for name, sql in reversed(formulas_of(derive).items()):  # Each uses only those before it.
        inputs = {other for other in names if is_mentioned(other, sql)}
        parts |= inputs if name in parts else set()
        wholes |= inputs if name in wholes and len(inputs) == 1 else set()
    return names_any(wholes) or (names_any(parts) and names_any([price]))


def terms_of(condition: str) -> list[str]:
    """The conditions that it joins with `and`."""
    text = condition.encode()
    starts = [start for start, _ in duckdb.tokenize(condition)]
    cuts, depth, is_between = [], 0, False
    for start, end in pairwise([*starts, len(text)]):
        word = text[start:end].strip().lower()
        depth += (word in (b"(", b"[", b"{", b"case")) - (word in (b")", b"]", b"}", b"end"))
        if depth == 0 and word == b"or":
            return [condition]
        if depth == 0 and word in (b"and", b"between"):
            cuts += [start] * (word == b"and" and not is_between)
            is_between = word == b"between"
    edges = zip([0, *(cut + len("and") for cut in cuts)], [*cuts, len(text)], strict=True)
    return [text[start:end].decode().strip() for start, end in edges]
