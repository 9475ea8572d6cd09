"""Python's values as Excel's. What Excel would round, or has no type for, becomes text."""

import math
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from avmledger.serialise import to_json

Storable = str | bool | int | float | date | None

_DIGITS = 15
# Before this, Excel and LibreOffice disagree on which day a number is.
_FIRST_DAY = date(1900, 3, 1).toordinal()
_MOST_CHARACTERS = 32_767  # In UTF-16, where a character can count twice.


def storable(value: Any) -> Storable:
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(Decimal(value))
    if isinstance(value, int | Decimal):
        is_exact = len(str(abs(value)).replace(".", "").strip("0")) <= _DIGITS
        return (value if isinstance(value, int) else float(value)) if is_exact else str(value)
    if isinstance(value, date):
        has_zone = isinstance(value, datetime) and value.tzinfo is not None
        return value.isoformat() if has_zone or value.toordinal() < _FIRST_DAY else value
    return to_json(value, None) if isinstance(value, list | tuple | dict) else str(value)


def parts(text: str) -> list[str]:
    """The text whole if a cell can hold it, or else in parts that fit with room to spare."""
    if len(text) <= _MOST_CHARACTERS // 2 or len(text.encode("utf-16-le")) <= 2 * _MOST_CHARACTERS:
        return [text]
    return [text[start : start + 16_000] for start in range(0, len(text), 16_000)]
