"""Someone else's figures: the options that name them, and a plan's `[[supplier]]` tables."""

from dataclasses import dataclass
from typing import Annotated

from avmledger.errors import InputError
from avmledger.options.base import Help, Options, Panel
from avmledger.options.files import RowOptions
from avmledger.options.kinds import Data, DateOrColumn, Flag, Share, Tables, Text, Texts, tables_of
from avmledger.options.values import fixed_date

FSD_BASES = ("value", "price", "log")
# The options that name a column for each --valuation.
FIGURES = ("valuation", "lower", "upper", "fsd", "confidence")
LONGEST_NAME = 60
SUPPLIED = Panel.SUPPLIED


@dataclass(frozen=True, kw_only=True)
class SuppliedOptions(Options):
    name: Annotated[Text, Help("NAME", "What to call the supplier.", SUPPLIED)] = None
    valuation: Annotated[
        Texts, Help("COL", "Audit these figures instead of fitting a model.", SUPPLIED)
    ] = ()
    lower: Annotated[Texts, Help("COL", "Their claimed lower bound. Needs --level.", SUPPLIED)] = ()
    upper: Annotated[Texts, Help("COL", "Their claimed upper bound.", SUPPLIED)] = ()
    fsd: Annotated[Texts, Help("COL", "Their claimed forecast standard deviation.", SUPPLIED)] = ()
    fsd_basis: Annotated[
        Text,
        Help("NAME", "What the FSD is of: value (default), price or log.", SUPPLIED, FSD_BASES),
    ] = None
    confidence: Annotated[
        Texts, Help("COL", "Their score: the claimed chance of being within 10%.", SUPPLIED)
    ] = ()
    valued_on: Annotated[DateOrColumn, Help("DATE|COL", "When they were set.", SUPPLIED)] = None
    assessment_level: Annotated[
        Share, Help("SHARE", "The legal fraction of value, such as 10%.", SUPPLIED)
    ] = None
    time_adjust: Annotated[
        Flag, Help("", "Move prices to the valuation date by their trend.", SUPPLIED)
    ] = False
    price_index: Annotated[Text, Help("COL", "Move them by this index instead.", SUPPLIED)] = None

    @property
    def figure_columns(self) -> tuple[str, ...]:
        return tuple(column for figure in FIGURES for column in getattr(self, figure))

    @property
    def date_columns(self) -> tuple[str, ...]:
        is_column = self.valued_on and not fixed_date(self.valued_on, "--valued-on")
        return (str(self.valued_on),) if is_column else ()


@dataclass(frozen=True, kw_only=True)
class LevelOption(Options):
    level: Annotated[
        Share, Help("SHARE", "The promised coverage. By default, 0.9.", Panel.AUDIT)
    ] = None


@dataclass(frozen=True, kw_only=True)
class SupplierOptions(LevelOption, SuppliedOptions, RowOptions):
    """One `[[supplier]]` table."""

    data: Annotated[Data, Help("FILE", "Its own file, unless its columns are with the sales.")] = (
        None
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.name or "").strip():
            raise InputError('Each [[supplier]] needs a name, as in name = "Acme".')
        if len(self.valuation) != 1:
            raise InputError(f"The supplier '{self.name}' needs one `valuation`, its column.")
        for key in RowOptions.of(self).changed() if self.data is None else ():
            raise InputError(f"The supplier '{self.name}' has `{key}`, but no `data` to read.")


Suppliers = Annotated[Tables, tables_of(SupplierOptions)]
