"""Numbers as a page shows them, beyond those of `wording`."""

from collections.abc import Callable
from datetime import datetime

from avmledger.wording import NOTHING


def count(number: int) -> str:
    return f"{number:,}"


def signed_percent(share: float | None) -> str:
    return NOTHING if share is None else f"{share:+z.1%}"


def p_value(chance: float) -> str:
    return "<0.001" if chance < 0.001 else f"{chance:.3f}"


def moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def between(show: Callable[[float], str]) -> Callable[[float | None, float | None], str]:
    """A format for both ends of a range."""
    return lambda low, high: (
        NOTHING if low is None or high is None else f"{show(low)} to {show(high)}"
    )


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
