"""The options of `diff`, `cascade` and `sample`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from avmledger.errors import InputError
from avmledger.options.base import ForceOption, Help, Options
from avmledger.options.kinds import Edges, Flag, Output, Text, Texts, Whole, Wholes
from avmledger.options.ledger import RunArgument
from avmledger.options.run import REGIMES


@dataclass(frozen=True)
class DiffOptions(Options):
    run_a: Annotated[Whole, Help("RUN", "The run to compare against.", is_argument=True)]
    run_b: Annotated[Whole, Help("RUN", "The other, such as the later one.", is_argument=True)]
    _: KW_ONLY
    regime: Annotated[
        Text, Help("NAME", "Compare the intervals of this regime.", choices=("supplied", *REGIMES))
    ] = None
    independent: Annotated[Flag, Help("", "Use all the sales, even if the runs share most.")] = (
        False
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.run_a == self.run_b or not (self.run_a and self.run_b):
            raise InputError("Name two different runs, as in `avmledger diff 1 2`.")


@dataclass(frozen=True, kw_only=True)
class TableOutput(ForceOption):
    output: Annotated[
        Output, Help("FILE", "Write the table as .csv or .xlsx.", flags=("-o", "--output"))
    ] = None


@dataclass(frozen=True)
class CascadeOptions(TableOutput):
    runs: Annotated[
        Wholes, Help("RUN", "The suppliers' runs. By default, the latest.", is_argument=True)
    ] = ()
    _: KW_ONLY
    by: Annotated[Texts, Help("COL", "Rank in each area of this column.")] = ()
    tiers: Annotated[
        Edges, Help("EDGES", "Rank in tiers of the median valuation: 250000,500000.")
    ] = ()


@dataclass(frozen=True)
class SampleOptions(TableOutput):
    run: RunArgument = None
    _: KW_ONLY
    size: Annotated[Whole, Help("N", "How many valuations to draw, in all.")]
    by: Annotated[Text, Help("COL[:EDGES]", "Draw from each group, in proportion.")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.size or 0) < 1:
            raise InputError(f"--size must be at least 1, not {self.size}.")
