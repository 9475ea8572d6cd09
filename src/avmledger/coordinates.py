"""Which headings name a property's coordinates."""

import re
from collections.abc import Iterable

_DEGREES = (r"(.*[^a-z])?lat(itude)?([^a-z].*)?", r"(.*[^a-z])?(lon|long|lng|longitude)([^a-z].*)?")
_ON_A_GRID = tuple(
    rf"{word}|(point|centroid|coord\w*)[ _]?{axis}|{axis}([ _]?coord\w*)?"
    for word, axis in (("northing", "y"), ("easting", "x"))
)


def is_coordinate(heading: str) -> bool:
    return any(re.fullmatch(form, heading.lower()) for form in (*_DEGREES, *_ON_A_GRID))


def in_degrees(headings: Iterable[str]) -> tuple[str, str] | None:
    """The headings of the latitude and the longitude."""
    return _pair(_DEGREES, list(headings))


def on_a_grid(headings: Iterable[str]) -> tuple[str, str] | None:
    return _pair(_ON_A_GRID, list(headings))


def _pair(forms: tuple[str, ...], headings: list[str]) -> tuple[str, str] | None:
    north, east = (next((h for h in headings if re.fullmatch(f, h.lower())), None) for f in forms)
    return (north, east) if north and east and north != east else None
