"""The columns of a table of groups: one for each check that any of its groups has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from avmledger.ledger.reader import Row, first


@dataclass(frozen=True)
class Check:
    topic: str
    statistic: str
    regime: str
    is_binding: bool

    def of(self, group: Row) -> Row | None:
        return first([found for found in group["checks"] if _check(found) == self])


def group_checks(
    groups: Sequence[Row], statistics: Iterable[str], regimes: Iterable[str]
) -> list[Check]:
    """Those that count come first, and then in the order of these names."""
    known = [*statistics, *regimes]

    def place(check: Check) -> tuple[object, ...]:
        ranks = ([*known, name].index(name) for name in (check.statistic, check.regime))
        return not check.is_binding, *ranks, check.statistic, check.regime

    return sorted({_check(found) for group in groups for found in group["checks"]}, key=place)


def _check(found: Row) -> Check:
    return Check(found["topic"], found["statistic"], found["regime"], found["is_binding"])
