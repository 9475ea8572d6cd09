"""The options of `run` and `compare`, which a plan can hold."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from avmledger.errors import InputError
from avmledger.options.base import ForceOption, Help, LedgerOption, Options, Panel, declared
from avmledger.options.files import FileOptions
from avmledger.options.kinds import (
    Data,
    DateOrColumn,
    FileOrName,
    FileOrTable,
    Flag,
    Models,
    Output,
    Share,
    Source,
    Text,
    Texts,
    Whole,
)

REGIMES = ("random", "date", "forward", "area")
FSD_BASES = ("value", "price", "log")
VALUE_BAND = "value_band"
MAX_SPLITS = 10_000
# They are slow, so they come with fewer splits.
RECOMMENDED: dict[str, Any] = {"model": "ensemble", "method": "adaptive", "splits": 10}

AUDIT, MODEL, SUPPLIED, MACHINE = Panel.AUDIT, Panel.MODEL, Panel.SUPPLIED, Panel.MACHINE


@dataclass(frozen=True, kw_only=True)
class JobsOption(Options):
    jobs: Annotated[Whole, Help("N", "Cores to use. By default, all.", MACHINE)] = None


@dataclass(frozen=True)
class PlanOptions(JobsOption, FileOptions, ForceOption, LedgerOption):
    """What `run` and `compare` share. None of these is among a run's settings."""

    data: Annotated[
        Data,
        Help("DATA", "A file of sales, a plan, ames (the default) or sindian.", is_argument=True),
    ] = None
    _: KW_ONLY
    report: Annotated[Output, Help("FILE", "Also write the HTML report.")] = None
    scheduler: Annotated[Text, Help("ADDRESS", "Fit on this Dask cluster.", MACHINE)] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.target and self.data is None:
            raise InputError(
                "--target needs the file of sales, as in `run sales.csv --target price`."
            )

    @property
    def source(self) -> Source:
        return "ames" if self.data is None else self.data


@dataclass(frozen=True, kw_only=True)
class SuppliedOptions(Options):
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
    valued_on: Annotated[DateOrColumn, Help("DATE|COL", "When they were set.", SUPPLIED)] = None
    assessment_level: Annotated[
        Share, Help("SHARE", "The legal fraction of value, such as 10%.", SUPPLIED)
    ] = None
    time_adjust: Annotated[
        Flag, Help("", "Move prices to the valuation date by their trend.", SUPPLIED)
    ] = False
    price_index: Annotated[Text, Help("COL", "Move them by this index instead.", SUPPLIED)] = None


@dataclass(frozen=True, kw_only=True)
class RunOptions(SuppliedOptions, PlanOptions):
    group: Annotated[
        Texts, Help("COL[:EDGES]", "Report by this column, or cut it: area:80,120.", AUDIT)
    ] = ()
    level: Annotated[Share, Help("SHARE", "The promised coverage. By default, 0.9.", AUDIT)] = None
    splits: Annotated[Whole, Help("N", "Random splits. By default, 100.", AUDIT)] = None
    regime: Annotated[
        Texts, Help("NAME", "random and date (default), forward or area.", AUDIT, REGIMES)
    ] = ()
    area: Annotated[Text, Help("COL", "The areas that the area regime holds out.", AUDIT)] = None
    cluster: Annotated[
        Text, Help("COL", "Sales that err together, such as one building's.", AUDIT)
    ] = None
    profile: Annotated[
        FileOrName,
        Help("NAME|FILE", "What is judged: intervals, lender, residential or others.", AUDIT),
    ] = None

    model: Annotated[
        Models,
        Help(
            "NAME",
            "ols (default), tree, forest, knn, mlp, boosted, ensemble or module:factory.",
            MODEL,
        ),
    ] = ()
    method: Annotated[
        Texts, Help("NAME", "absolute (default), log, normalized, cqr, cv-plus or adaptive.", MODEL)
    ] = ()
    calibrate_by: Annotated[
        Text, Help("COL", "One threshold for each group, or for each value_band.", MODEL)
    ] = None
    tuned: Annotated[
        Whole, Help("N", "Audit the winner of comparison N, or its tuned --model.", MODEL)
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if "area" in self.regime and not self.area:
            raise InputError("--regime area needs --area, the column whose areas are held out.")
        if self.splits is not None and not 1 <= self.splits <= MAX_SPLITS:
            raise InputError(f"--splits must be from 1 to {MAX_SPLITS:,}, not {self.splits}.")
        if self.valuation:
            self._check_supplied()
            return
        for name in SuppliedOptions.of(self).changed():
            flag = declared(SuppliedOptions)[name].flags[-1]
            raise InputError(f"{flag} needs --valuation, the figures to audit.")

    def _check_supplied(self) -> None:
        if self.model or self.tuned:
            raise InputError("--valuation audits given figures, so it takes no --model or --tuned.")
        if len(self.lower) != len(self.upper):
            raise InputError("--lower and --upper go together: give both.")
        if self.lower and self.fsd:
            raise InputError("Give the claimed range by --lower and --upper or by --fsd, not both.")
        if len(self.lower or self.fsd) not in (0, len(self.valuation)):
            raise InputError("Give one --fsd, or one --lower and --upper, for each --valuation.")
        if self.lower and self.level is None:
            raise InputError(
                "--lower and --upper need --level, the coverage that the ranges claim: "
                "a range of one FSD either way claims 68%, not 90%."
            )
        if self.fsd_basis and not self.fsd:
            raise InputError("--fsd-basis needs --fsd.")
        if (self.time_adjust or self.price_index) and not self.valued_on:
            raise InputError("A time adjustment needs --valued-on, the date to move prices to.")


@dataclass(frozen=True, kw_only=True)
class CompareOptions(PlanOptions):
    model: Annotated[
        Texts, Help("NAME", "ols, tree, forest, knn and mlp (default), boosted or ensemble.", MODEL)
    ] = ()
    grid: Annotated[
        FileOrTable, Help("FILE", "A TOML file of the parameter values to try.", MODEL)
    ] = None


@dataclass(frozen=True, kw_only=True)
class InitOptions(RunOptions):
    """Any option of `run` goes into the plan."""

    output: Annotated[
        Output, Help("PLAN", "The plan to write. By default, audit.toml.", flags=("-o", "--output"))
    ] = "audit.toml"
    force: Annotated[Flag, Help("", "Replace the plan if it exists.")] = False
