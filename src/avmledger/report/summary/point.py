"""A finding as the first screen tells it."""

from dataclasses import dataclass
from enum import IntEnum, auto


class Weight(IntEnum):
    """What a committee needs to hear first. Any failure still comes before any other verdict."""

    VOID = auto()  # The other figures mean little, or are out of date.
    WHOLE = auto()
    WEAKEST_SPOT = auto()
    EQUITY = auto()
    WEAK_SPOT = auto()
    LEVEL = auto()
    BOUNDS = auto()
    SEGMENT = auto()
    UNIFORMITY = auto()
    RATIO_GROUPS = auto()
    CONTEXT = auto()


@dataclass(frozen=True)
class Point:
    weight: Weight
    verdict: str
    heading: str
    detail: str
    step: str = ""  # What to do, if this is the worst failure.
