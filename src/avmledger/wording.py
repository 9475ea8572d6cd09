"""Phrases and number formats shared by messages, the terminal and reports."""

import math
from collections.abc import Iterable

NOTHING = "–"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 sale`, `2,930 sales`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], most: int = 12) -> str:
    """`a, b and c`, cut after `most` items."""
    words = list(items)
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def nearest(name: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown name: the closest known one, or else all of them."""
    from difflib import get_close_matches

    by_folded = {candidate.casefold(): candidate for candidate in known}
    folded = name.casefold()
    close = get_close_matches(folded, by_folded, n=1) or [c for c in by_folded if folded in c]
    if close:
        return f"did you mean '{by_folded[close[0]]}'?"
    return f"there {'is' if len(by_folded) == 1 else 'are'} {listed(by_folded.values()) or 'none'}."


def amount(value: float | None) -> str:
    """A price, width or error in the data's own scale: whole units, or four digits when small."""
    if value is None:
        return NOTHING
    if math.isinf(value):
        return "unbounded"
    decimals = 3 - math.floor(math.log10(abs(value))) if 0 < abs(value) < 1000 else 0
    return f"{value:,.{min(decimals, 6)}f}"


def percent(share: float | None, decimals: int = 1) -> str:
    """`0.9051` as `90.5%`."""
    return NOTHING if share is None else f"{share:.{decimals}%}"


def promised(level: float) -> str:
    """A level as it was promised: `90%`, `68.27%`."""
    return f"{round(level * 100, 2):g}%"
