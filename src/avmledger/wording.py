"""Formats for numbers and lists, shared by messages, the terminal and reports."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any
lazy from difflib import get_close_matches

NOTHING = "–"
# Control characters in a user's text could otherwise move the cursor or rewrite the screen.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_COMMAND = re.compile(r"`(--|avmledger )")


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda found: repr(found[0])[1:-1], text)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def without_commands(text: str) -> str:
    """The sentences that have no `command` in them."""
    return " ".join(part for part in re.split(r"(?<=\.)\s+", text) if not _COMMAND.search(part))


def thousands(number: int) -> str:
    return f"{number:,}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 sale`, `2,930 sales`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], most: int = 12, last: str = "and") -> str:
    """`a, b and c`, cut after `most` items."""
    words = list(items)
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def nearest(name: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown name: the closest known one, or else all of them."""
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


def edge_text(edge: float) -> str:
    """Years and other four-digit numbers read better without a comma."""
    return f"{edge + 0.0:,.15g}" if abs(edge) >= 10_000 else f"{edge + 0.0:.15g}"


def percent(share: float | None, decimals: int = 1) -> str:
    """`0.9051` as `90.5%`."""
    return NOTHING if share is None else f"{share:.{decimals}%}"


def promised(level: float) -> str:
    """A level as it was promised: `90%`, `68.27%`."""
    return f"{round(level * 100, 2):g}%"


def times(multiple: float | None) -> str:
    if multiple is None or math.isinf(multiple):
        return NOTHING if multiple is None else "countless times"
    return f"{multiple:,.{2 if multiple < 10 else 0}f} times"


def signed_percent(share: float | None) -> str:
    return NOTHING if share is None else f"{share:+z.1%}"


def p_value(chance: float | None) -> str:
    return NOTHING if chance is None else "<0.001" if chance < 0.001 else f"{chance:.3f}"


def moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"


def in_full(value: Any) -> str:
    """Enough digits that a reader can redo the sums."""
    if not isinstance(value, float):
        return NOTHING if value is None else str(value)
    if abs(value) < 1 or math.isinf(value):
        return f"{value:.6g}"
    return f"{value:,.{2 if abs(value) >= 10_000 else 4}f}".rstrip("0").rstrip(".")


def query_cell(value: Any) -> str:
    """A cell of a user's own query, rounded for the screen."""
    if isinstance(value, float):
        return f"{round(value, 4) if abs(value) >= 0.01 else float(f'{value:.4g}'):.15g}"
    return (
        "NULL" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    )


def ratio_figure(value: float | None, statistic: str = "median_ratio") -> str:
    if value is None or statistic == "near_median":
        return percent(value)
    return f"{value:.1f}" if statistic in ("cod", "vei") else f"{value:.3f}"


def r_squared(value: float | None, sign: str = "") -> str:
    """An R², or a difference between two. One wild valuation can put it in the millions."""
    if value is None:
        return NOTHING
    return f"{value:{sign}z.3f}" if abs(value) < 1000 else f"{value:{sign}.2e}"


def variance(value: float) -> str:
    return f"{value:.5f}" if 5e-6 <= value < 1000 or value == 0 else f"{value:.1e}"


def f_or_t(value: float | None) -> str:
    if value is None:
        return NOTHING
    return f"{value:z.2f}" if abs(value) < 1e6 else f"{value:.2e}"


def parameters(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={_parameter(value)}" for name, value in params.items()) or NOTHING


def _parameter(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_parameter, value))}]"
    return value if isinstance(value, str) else "none" if value is None else json.dumps(value)


def each(rows: Iterable[Any], form: str) -> list[str]:
    """Each row in a form such as `{n_rows:,} {reason}`, or each tuple in one such as `{0} {1}`."""
    return [form.format(*row) if isinstance(row, tuple) else form.format_map(row) for row in rows]


def tally(items: Iterable[str] | Mapping[str, int]) -> str:
    """`3 no id, 1 no date`."""
    return ", ".join(f"{count:,} {item}" for item, count in Counter(items).items())


# Templates have these as filters.
FORMATS: list[Callable[..., Any]] = [capital, counted, each, listed, moment, parameters, tally]
FORMATS += [amount, edge_text, in_full, percent, promised, signed_percent, thousands, times]
FORMATS += [without_commands]
FORMATS += [f_or_t, p_value, r_squared, ratio_figure, variance]
