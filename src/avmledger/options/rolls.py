"""An assessment roll: its classes of property, and its parcels, sold or not."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from avmledger.errors import InputError
from avmledger.options.base import Help, Options, Panel
from avmledger.options.files import RowOptions
from avmledger.options.kinds import Data, FileOrName, PathLike, Share, Tables, Text, tables_of

ROLL = Panel.ROLL


@dataclass(frozen=True, kw_only=True)
class StratumOptions(Options):
    """One `[strata.NAME]` table. What it does not say, the rest of the plan may."""

    name: Annotated[Text, Help("NAME", "The class, as the file writes it.")] = None
    profile: Annotated[FileOrName, Help("NAME|FILE", "The ranges of its ratios.")] = None
    assessment_level: Annotated[Share, Help("SHARE", "Its legal fraction of value.")] = None


@dataclass(frozen=True, kw_only=True)
class RollFileOptions(RowOptions):
    """The `[roll]` table, for a file that needs reading options of its own."""

    data: Annotated[Data, Help("FILE", "All the parcels, sold or not.")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.data is None:
            raise InputError("The [roll] table needs `data`, its file.")


Strata = Annotated[Tables | Mapping[str, Any], tables_of(StratumOptions, by_name=True)]
RollFile = Annotated[Any | PathLike | Tables | None, tables_of(RollFileOptions, or_file=True)]


@dataclass(frozen=True, kw_only=True)
class RollOptions(Options):
    stratum: Annotated[
        Text, Help("COL", "The class of property. Each is studied and equalized apart.", ROLL)
    ] = None
    strata: Annotated[
        Strata, Help("TABLE", "Each class's profile and assessment level.", ROLL, is_typed=False)
    ] = ()
    roll: Annotated[
        RollFile, Help("FILE", "All the parcels, sold or not, matched by --id.", ROLL)
    ] = None
    prior: Annotated[
        Text, Help("COL", "Last year's value in the roll, to test for sales chasing.", ROLL)
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.strata and not self.stratum:
            raise InputError("The [strata] tables need `stratum`, the column of classes.")
        if self.prior and not self.roll:
            raise InputError(
                "--prior needs --roll, so that sold parcels can be set against unsold."
            )
        if isinstance(self.roll, tuple) and len(self.roll) != 1:
            raise InputError("A run has one roll.")

    @property
    def own_strata(self) -> list[StratumOptions]:
        tables: Any = self.strata
        return [StratumOptions.given(table) for table in tables]

    @property
    def roll_file(self) -> RollFileOptions | None:
        if self.roll is None:
            return None
        [table] = self.roll if isinstance(self.roll, tuple) else [{"data": self.roll}]
        return RollFileOptions.given(table)
