"""What the text of some options means: shares, dates and the edges of groups."""

import math
import re
from contextlib import suppress
from datetime import date
from fractions import Fraction

from avmledger.errors import InputError

_LEVEL_DECIMALS = 8


def fixed_date(given: str | date, option: str) -> date | None:
    """The date that an option gives, or None if it names a column."""
    day = str(given).strip()
    if not re.match(r"\d{1,4}[-/.]\d", day):
        return None
    if found := re.fullmatch(r"(\d{4}-\d\d-\d\d)( 00:00:00)?", day):
        with suppress(ValueError):
            return date.fromisoformat(found[1])
    raise InputError(f"{option} takes a column or a date as YYYY-MM-DD, not '{given}'.")


def parse_level(given: str | float) -> Fraction:
    """0.9, 90 and 90% all mean nine in ten."""
    level = parse_share(given, "--level")
    is_slip = level < Fraction(1, 10) and not re.match(r"\s*0?[.,]|.*%", str(given))  # 1.5, or 9.
    if is_slip or not 0 < level < 1 or (level * 10**_LEVEL_DECIMALS).denominator != 1:
        raise InputError(
            f"--level must lie between 0 and 1, as 0.9 or 90% does, with at most "
            f"{_LEVEL_DECIMALS} decimals: {given} does not."
        )
    return level


def parse_share(given: str | float, option: str) -> Fraction:
    parsed = re.fullmatch(r"\s*(\d{0,9}[.,]?\d{1,20})\s*(%?)\s*", str(given))
    if parsed is None or (share := Fraction(parsed[1].replace(",", "."))) == 0:
        raise InputError(f"{option} takes a share, such as 0.9 or 90%, not '{given}'.")
    return share / 100 if parsed[2] or share > 1 else share


def parse_group(spec: str) -> tuple[str, list[float] | None]:
    """`COL`, or `COL:1000,2500` with the edges to cut it at."""
    column, colon, tail = spec.rpartition(":")
    if not colon or not re.match(r"\s*[-+.]?\.?\d", tail):
        return spec, None
    if (edges := parse_edges(tail)) is None:
        raise InputError(
            f"The edges in '{spec}' must be plain numbers between commas, as in {column}:1000,2500."
        )
    return column, edges


def parse_edges(text: str) -> list[float] | None:
    """`1000,2500` in order, or None unless they are plain numbers."""
    try:
        edges = sorted({float(edge) for edge in text.split(",")})
    except ValueError:
        return None
    return edges if all(map(math.isfinite, edges)) and not _has_thousands_mark(text) else None


def _has_thousands_mark(edges: str) -> bool:
    """Whether `1,500` is likelier to be one number than two. `80,120` is two."""
    pairs = re.findall(r"(?<![\d.])(\d{1,3})(?=,(\d{3})(?![\d.]))", edges)
    return any(rest[0] == "0" or int(rest) > 20 * int(first) > 0 for first, rest in pairs)
