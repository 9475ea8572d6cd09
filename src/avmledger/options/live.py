"""The options of `value`, `settle` and `correct`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from avmledger.errors import InputError
from avmledger.options.base import ForceOption, Help, Options
from avmledger.options.files import ROLES, ReadingOptions, SalesOptions
from avmledger.options.kinds import Data, DateOrColumn, Flag, Model, Output, Text, Texts, Whole
from avmledger.options.ledger import RunNumber
from avmledger.options.values import fixed_date

_LONGEST_MAX_AGE_DAYS = 36_500


@dataclass(frozen=True)
class ValueOptions(ReadingOptions, ForceOption):
    data: Annotated[Data, Help("FILE", "The properties to value.", is_argument=True)] = None
    _: KW_ONLY
    run: RunNumber = None
    output: Annotated[
        Output, Help("FILE", "Write the intervals: CSV or Parquet.", flags=("-o", "--output"))
    ] = None
    recalibrate: Annotated[Flag, Help("", "First follow the settled sales' market.")] = False
    model: Annotated[Model, Help("NAME", "The run's model, if it is your own code.")] = None
    date: Annotated[
        DateOrColumn, Help("COL|DATE", "The date of the valuation. By default, today.", ROLES)
    ] = None
    valuation: Annotated[Text, Help("COL", "The supplied figures, if renamed.", ROLES)] = None
    lower: Annotated[Text, Help("COL", "Their lower bound, if renamed.", ROLES)] = None
    upper: Annotated[Text, Help("COL", "Their upper bound, if renamed.", ROLES)] = None
    fsd: Annotated[Text, Help("COL", "Their FSD, if renamed.", ROLES)] = None
    confidence: Annotated[Text, Help("COL", "Their score, if renamed.", ROLES)] = None
    below: Annotated[
        Text, Help("COL", "Give the chance of a price under this amount, such as the loan.", ROLES)
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.data is None and (not self.recalibrate or self.output or self.below):
            raise InputError("Name the file of properties to value.")


@dataclass(frozen=True)
class SettleOptions(SalesOptions):
    data: Annotated[Data, Help("FILE", "The sales, with their prices.", is_argument=True)]
    _: KW_ONLY
    run: Annotated[
        Whole, Help("N", "Whose columns and outcomes to use. By default, the highest live run.")
    ] = None
    max_age: Annotated[Whole, Help("DAYS", "Score no older interval. By default, 365.")] = None
    correct: Annotated[Text, Help("REASON", "Let the file change recorded sales.")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= (self.max_age or 0) <= _LONGEST_MAX_AGE_DAYS:
            raise InputError(f"--max-age takes whole days, from 0 to {_LONGEST_MAX_AGE_DAYS:,}.")
        if self.correct is not None and not self.correct.strip():
            raise InputError("--correct takes the reason why the sales have changed.")


@dataclass(frozen=True)
class CorrectOptions(Options):
    entry: Annotated[
        Whole, Help("ENTRY", "The number that starts its checkpoint.", is_argument=True)
    ]
    _: KW_ONLY
    reason: Annotated[Text, Help("TEXT", "What went wrong.")]
    withdraw: Annotated[Flag, Help("", "Withdraw its intervals or its sales.")] = False
    date: Annotated[DateOrColumn, Help("YYYY-MM-DD", "The right date of its valuations.")] = None
    property: Annotated[Texts, Help("ID", "Only this property.")] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.reason or "").strip():
            raise InputError("--reason takes what went wrong, for whoever reads the ledger.")
        if self.withdraw == (self.date is not None):
            raise InputError("Give either --withdraw or --date.")
        if self.date is not None and not fixed_date(self.date, "--date"):
            raise InputError(f"--date takes a date as YYYY-MM-DD, not '{self.date}'.")
