"""What `diff` and `cascade` give a program. `summary` is all that the command's --json prints."""

from dataclasses import dataclass, field
from typing import Any, Self

from pandas import DataFrame


@dataclass(frozen=True)
class Diff:
    is_paired: bool
    differs: bool  # Whether any difference, in the whole or in a group, is more than chance.
    measures: DataFrame = field(repr=False)
    groups: DataFrame = field(repr=False)
    ratios: DataFrame = field(repr=False)  # Empty unless both runs are rolls.
    failures: DataFrame = field(repr=False)
    summary: dict[str, Any] = field(repr=False)

    @classmethod
    def of(cls, found: dict[str, Any]) -> Self:
        measures, groups, ratios, failures = (
            DataFrame(found[name]) for name in ("measures", "groups", "ratios", "failures")
        )
        return cls(found["is_paired"], found["differs"], measures, groups, ratios, failures, found)


@dataclass(frozen=True)
class Cascade:
    cascade_id: int  # What `run` takes as `cascade`.
    is_new: bool  # False if the ledger already held an identical cascade.
    checkpoint: str
    gain: dict[str, Any] = field(repr=False)
    ranks: DataFrame = field(repr=False)
    suppliers: DataFrame = field(repr=False)
    summary: dict[str, Any] = field(repr=False)

    @classmethod
    def of(cls, found: dict[str, Any]) -> Self:
        ranks, suppliers = DataFrame(found["ranks"]), DataFrame(found["suppliers"])
        facts = (found[name] for name in ("cascade_id", "is_new", "checkpoint", "gain"))
        cascade_id, is_new, checkpoint, gain = facts
        return cls(cascade_id, is_new, checkpoint, gain, ranks, suppliers, found)
