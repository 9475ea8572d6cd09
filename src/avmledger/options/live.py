"""The options of `value` and `settle`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from avmledger.errors import InputError
from avmledger.options.base import ForceOption, Help
from avmledger.options.files import ROLES, ReadingOptions, SalesOptions
from avmledger.options.kinds import Data, DateOrColumn, Flag, Model, Output, Text, Whole
from avmledger.options.ledger import RunNumber

_LONGEST_MAX_AGE_DAYS = 36_500


@dataclass(frozen=True)
class ValueOptions(ReadingOptions, ForceOption):
    data: Annotated[Data, Help("FILE", "The properties to value.", is_argument=True)] = None
    _: KW_ONLY
    run: RunNumber = None
    output: Annotated[
        Output, Help("FILE", "Write the intervals: CSV or Parquet.", flags=("-o", "--output"))
    ] = None
    recalibrate: Annotated[Flag, Help("", "First renew the threshold from settled sales.")] = False
    model: Annotated[Model, Help("NAME", "The run's model, if it is your own code.")] = None
    date: Annotated[
        DateOrColumn, Help("COL|DATE", "The date of the valuation. By default, today.", ROLES)
    ] = None
    valuation: Annotated[Text, Help("COL", "The supplied figures, if renamed.", ROLES)] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.data is None and (not self.recalibrate or self.output):
            raise InputError("Name the file of properties to value.")


@dataclass(frozen=True)
class SettleOptions(SalesOptions):
    data: Annotated[Data, Help("FILE", "The sales, with their prices.", is_argument=True)]
    _: KW_ONLY
    run: Annotated[
        Whole, Help("N", "Whose column names to use. By default, the latest to value.")
    ] = None
    max_age: Annotated[Whole, Help("DAYS", "Score no older interval. By default, 365.")] = None
    correct: Annotated[Text, Help("REASON", "Let the file change recorded prices.")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= (self.max_age or 0) <= _LONGEST_MAX_AGE_DAYS:
            raise InputError(f"--max-age takes whole days, from 0 to {_LONGEST_MAX_AGE_DAYS:,}.")
        if self.correct is not None and not self.correct.strip():
            raise InputError("--correct takes the reason why the prices have changed.")
