"""The first screen: each topic's template has its say, and what matters most comes first."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache
from pathlib import PurePosixPath

from avmledger.report.reported_run import ReportedRun
from avmledger.templating import text_environment, topics

_N_POINTS = 3
# Between equal weights, these topics come first, in this order. A new one need not be listed.
_TIE_ORDER = ("bounds", "width", "timing", "live", "fairness", "coverage", "ratio")

Body = Callable[[], str]  # What a template writes between `call` and `endcall`.


class Weight(IntEnum):
    """What a committee needs to hear first. Any failure still comes before any other verdict."""

    VOID = auto()  # The other figures mean little, or are out of date.
    WHOLE = auto()
    WEAKEST_SPOT = auto()
    EQUITY = auto()
    WEAK_SPOT = auto()
    LEVEL = auto()
    BOUNDS = auto()
    MISSING_RANGES = auto()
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
    step: str  # What to do, if this is the worst failure.
    binds: bool


class FirstScreen:
    """Each topic's macro `first_screen(run, screen)` calls point, ruling, fault and caution.

    They name a Weight in lower case, and return no text.
    """

    def __init__(self, run: ReportedRun) -> None:
        self._run = run
        self._points: list[Point] = []
        self._rulings: dict[Weight, str] = {}
        self.faults: list[str] = []
        self.cautions: list[tuple[str, str]] = []
        binding = {topic["topic"] for topic in run.judgement["topics"] if topic["is_binding"]}
        for topic in topic_names():
            self._binds = topic in binding
            topics[topic].first_screen(run, self)

    def point(
        self, weight: str, verdict: str, heading: str, step: str = "", *, caller: Body
    ) -> str:
        heading, detail, step = map(_one_line, (heading, caller(), step))
        weighed = Weight[weight.upper()]
        binds = self._binds and weighed != Weight.CONTEXT
        self._points.append(Point(weighed, verdict, heading, detail, step, binds))
        return ""

    def ruling(self, weight: str, *, caller: Body) -> str:
        """A headline for a run that fails. The weightiest is shown."""
        self._rulings.setdefault(Weight[weight.upper()], _one_line(caller()))
        return ""

    def fault(self, clause: str) -> str:
        """A lesser reason to fail. The headline lists these if no topic gives a ruling."""
        self.faults.append(clause)
        return ""

    def caution(self, heading: str, *, caller: Body) -> str:
        self.cautions.append((heading, _one_line(caller())))
        return ""

    @property
    def leading_ruling(self) -> str | None:
        return self._rulings[min(self._rulings)] if self._rulings else None

    @property
    def leading_points(self) -> list[Point]:
        """What counts toward the verdict comes first, whatever else has failed."""
        points = sorted(self._points, key=lambda p: (not p.binds, p.verdict != "fails", p.weight))
        told = [point for point in points if point.binds or point.verdict == "fails"]
        return (told or points)[:_N_POINTS]


@cache
def topic_names() -> list[str]:
    paths = map(PurePosixPath, text_environment().list_templates())
    found = [path.stem for path in paths if path.match("topics/*.j2")]
    return list(dict.fromkeys([*_TIE_ORDER, *found]))


def _one_line(text: str) -> str:
    return " ".join(text.split())
