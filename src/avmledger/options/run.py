"""The options of `run` and `compare`, which a plan can hold."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated, Any

from avmledger.errors import InputError
from avmledger.options.base import ForceOption, Help, LedgerOption, Options, Panel, declared
from avmledger.options.files import FileOptions
from avmledger.options.kinds import (
    Data,
    FileOrName,
    FileOrTable,
    Flag,
    Models,
    Output,
    Source,
    Text,
    Texts,
    Whole,
)
from avmledger.options.rolls import RollOptions
from avmledger.options.suppliers import (
    FIGURES,
    LONGEST_NAME,
    LevelOption,
    SuppliedOptions,
    SupplierOptions,
    Suppliers,
)

REGIMES = ("random", "date", "forward", "area")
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
    report: Annotated[Output, Help("FILE", "Also write the report: .html or .xlsx.")] = None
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
class RunOptions(RollOptions, LevelOption, SuppliedOptions, PlanOptions):
    supplier: Annotated[Suppliers, Help("TABLE", "One run each.", SUPPLIED, is_typed=False)] = ()
    is_vendor: Annotated[
        Flag, Help("", "Judge as a vendor, as a [[supplier]] is.", SUPPLIED, is_typed=False)
    ] = False
    list_price: Annotated[
        Text, Help("COL", "The asking price, to judge unlisted sales apart.", SUPPLIED)
    ] = None
    cascade: Annotated[
        Whole, Help("N", "Also audit cascade N, as one more supplier.", SUPPLIED)
    ] = None
    group: Annotated[
        Texts, Help("COL[:EDGES]", "Report by this column, or cut it: area:80,120.", AUDIT)
    ] = ()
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
        if self.cascade is not None and not self.is_supplied:
            raise InputError("--cascade needs its suppliers' figures, as in a plan's [[supplier]].")
        if self.supplier:
            self._check_suppliers()
        elif self.valuation:
            self._check_supplied()
        else:
            for_supplied = {*declared(SuppliedOptions), "list_price", "stratum", "roll"}
            for name in sorted(self.changed().keys() & for_supplied):
                flag = declared(RunOptions)[name].flags[-1]
                raise InputError(f"{flag} needs --valuation, the figures to audit.")

    @property
    def is_supplied(self) -> bool:
        return bool(self.valuation or self.supplier)

    @property
    def suppliers(self) -> list[SupplierOptions]:
        return [SupplierOptions.given(table) for table in self.supplier]

    def for_supplier(self, supplier: SupplierOptions) -> RunOptions:
        """One supplier's run. What its table does not say, the rest of the plan may."""
        # From the table itself, where `time_adjust = false` differs from saying nothing.
        table = next(table for table in self.supplier if table["name"] == supplier.name)
        own = {key: table[key] for key in table.keys() & {*declared(SuppliedOptions), "level"}}
        shared: dict[str, Any] = {"fsd_basis": self.fsd_basis if supplier.fsd else None}
        try:
            return replace(self, supplier=(), is_vendor=True, **shared | own)
        except InputError as error:
            raise InputError(f"For the supplier '{supplier.name}': {error}") from None

    def _check_suppliers(self) -> None:
        for key in self.changed().keys() & {"name", *FIGURES}:
            raise InputError(f"With [[supplier]] tables, `{key}` belongs in one of them.")
        if self.stratum or self.roll:
            raise InputError(
                "`stratum` and `roll` are for a roll's `valuation`, not a [[supplier]]."
            )
        names = [str(supplier.name).strip().casefold() for supplier in self.suppliers]
        for supplier, name in zip(self.suppliers, names, strict=True):
            if names.count(name) > 1:
                raise InputError(f"Two suppliers are called '{supplier.name}': rename one.")
            self.for_supplier(supplier)

    def _check_supplied(self) -> None:
        if self.name and self.valuation[1:]:
            raise InputError("--name is for one --valuation. For several, use [[supplier]] tables.")
        if self.roll and self.valuation[1:]:
            raise InputError("--roll is for one --valuation: give each year a run of its own.")
        if self.roll and not self.id:
            raise InputError("--roll is matched to the sales by --id: name their column.")
        if self.name and (len(self.name) > LONGEST_NAME or not self.name.isprintable()):
            raise InputError(f"--name takes one line of at most {LONGEST_NAME} characters.")
        if len(self.confidence) not in (0, len(self.valuation)):
            raise InputError("Give one --confidence for each --valuation.")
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
