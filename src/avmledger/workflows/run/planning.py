"""From sales and options to the audits to make: one for each model or valuation, and method."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit import splits as partition
from avmledger.audit.claims import stated_doubt
from avmledger.audit.inputs import Properties, Recipe, Split
from avmledger.audit.methods import check_recipe, needs_training
from avmledger.audit.models import SUPPLIED, resolve_model
from avmledger.data.sales.usable import Sales
from avmledger.errors import InputError
from avmledger.options.run import REGIMES, VALUE_BAND, RunOptions
from avmledger.options.suppliers import FIGURES
from avmledger.options.values import parse_level
from avmledger.wording import counted
from avmledger.workflows.features import arrange, properties_of
from avmledger.workflows.run import grouping
from avmledger.workflows.run.clusters import located_clusters, named_clusters, shared_sales
from avmledger.workflows.run.grouping import Dimension
from avmledger.workflows.run.profile import default_profile, has_ranges, load_profile
from avmledger.workflows.run.strata import Stratum, strata_of
from avmledger.workflows.run.supplied import ONE_FSD_LEVEL, Claims, Stated, claims_of
from avmledger.workflows.run.suppliers import naming

MIN_SALES = 10
DEFAULT_LEVEL = Fraction("0.9")
DEFAULT_SPLITS = 100
# Halving tests nearly every sale within ten splits, so a large supplied file needs no more.
_SUPPLIED_ROWS = 2_000_000
_SUPPLIED_MIN_SPLITS = 10
# No verdict on a plan's suppliers, or on a roll, rests on the recalibrated intervals.
_VENDOR_ROWS = 100_000


@dataclass(frozen=True)
class Tuning:
    """A comparison's winner, and the sales that had no part in choosing it."""

    model: str
    params: dict[str, Any]
    held_out: Ints


@dataclass(frozen=True, kw_only=True)
class SplitInputs:
    """All that a worker needs to audit any split. Supplied audits hold only the valued sales."""

    properties: Properties
    price: Floats
    recipe: Recipe
    sale_nos: Ints
    calibration_labels: tuple[str, ...] | None
    held_out: Ints | None

    def random_split(self, seed: int) -> Split:
        n_sales, codes = len(self.price), self.properties.property_codes
        if self.held_out is not None:
            return partition.held_out_split(self.held_out, n_sales, seed, codes)
        return partition.random_split(n_sales, seed, codes, needs_training(self.recipe))


@dataclass(frozen=True, kw_only=True)
class PlannedRun:
    """One run, before any fitting."""

    sales: Sales
    options: RunOptions  # With one model or valuation, one method, and every default filled in.
    inputs: SplitInputs
    splits: list[Split | int]  # A random split is just its seed until a worker needs it.
    dimensions: list[Dimension]
    clusters: Ints | None  # Equal for sales that err together.
    claims: Claims | None
    profile: dict[str, Any]
    strata: list[Stratum]  # If there are any, they are the first of the dimensions.


def each_run(options: RunOptions, tuning: Tuning | None = None) -> list[RunOptions]:
    """The options of each run that these ask for. Bad recipes are refused before any reading."""
    if options.supplier:
        runs = []
        for supplier in options.suppliers:
            own = options.for_supplier(supplier)
            with naming(supplier.name):
                runs += each_run(own)
        return runs
    if options.level is None:
        level = ONE_FSD_LEVEL if options.fsd else DEFAULT_LEVEL
    else:
        level = parse_level(options.level)
    options = replace(options, level=float(level))
    sources = [
        replace(options, **{name: getattr(options, name)[i : i + 1] for name in FIGURES})
        for i in range(len(options.valuation))
    ] or [
        replace(options, model=(model,))
        for model in ((tuning.model,) if tuning else options.model or ("ols",))
    ]
    methods = dict.fromkeys(options.method or ("log" if options.valuation else "absolute",))
    runs = [replace(source, method=(method,)) for source, method in product(sources, methods)]
    for run in runs:
        check_recipe(_recipe(run, tuning), _calibration_column(run) is not None)
    load_profile(options, float(level))
    return runs


def plan_runs(
    sales: Sales,
    runs: list[RunOptions],
    tuning: Tuning | None = None,
    stated: Mapping[str | None, Stated] | None = None,
) -> list[PlannedRun]:
    """`stated` has, by the run's name, any figures that are not among the sales' columns."""
    properties = properties_of(sales)
    specs = runs[0].group or sales.default_groups
    specs = tuple(spec for spec in dict.fromkeys(specs) if not grouping.is_built_in(spec))
    dimensions = [grouping.by_column(sales, spec) for spec in specs]
    if runs[0].stratum:
        classes = grouping.by_column(sales, runs[0].stratum, as_codes=True)
        others = (each for each in dimensions if each.name != classes.name)
        dimensions = [replace(classes, kind="column"), *others]
    if sales.roll:
        dimensions = [
            grouping.without_unknown(each, sales.roll.of_sales < 0) for each in dimensions
        ]
    if sales.sold_on is not None:
        dimensions.append(grouping.by_period(sales.sold_on))
    if runs[0].cluster:
        clusters: Ints | None = named_clusters(sales, runs[0].cluster)
        properties = replace(properties, property_codes=clusters)
    else:
        clusters = located_clusters(sales, dimensions)
        clusters = shared_sales(sales) if clusters is None else clusters
    if runs[0].list_price:
        dimensions.append(grouping.by_listing(sales, runs[0].list_price))
    audits = []
    for run in runs:
        own, figures = replace(run, group=specs), (stated or {}).get(run.name)
        with naming(run.name):
            audits.append(_plan(sales, own, properties, dimensions, clusters, tuning, figures))
    return audits


def _plan(
    sales: Sales,
    options: RunOptions,
    properties: Properties,
    dimensions: list[Dimension],
    clusters: Ints | None,
    tuning: Tuning | None,
    stated: Stated | None,
) -> PlannedRun:
    recipe = _recipe(options, tuning)
    price, rows, claims = sales.price, np.arange(len(sales)), None
    if options.valuation:
        claims = claims_of(sales, options, recipe.level, stated)
        rows = np.flatnonzero(~np.isnan(claims.valuation))
        price = (price if claims.time_factor is None else price * claims.time_factor)[rows]
        if needs_training(recipe):
            properties = _with_clues(sales, options, claims, properties.property_codes)
        properties = _only_valued(properties, claims.valuation, rows)
        if claims.fsd is not None:
            dimensions = [*dimensions, grouping.by_stated_fsd(claims.fsd)]
        if claims.confidence is not None:
            dimensions = [*dimensions, grouping.by_confidence(claims.confidence)]
    if len(rows) < MIN_SALES:
        usable = counted(len(rows), "usable sale") + (" with a valuation" if claims else "")
        raise InputError(f"There are too few sales: {usable}, and an audit needs {MIN_SALES}.")
    labels = None
    if (spec := _calibration_column(options)) is not None:
        groups = grouping.by_column(sales, spec)
        properties = replace(properties, calibration_groups=groups.codes[rows])
        labels = tuple(groups.labels)
    options = _with_default_splits(options, sales, rows, tuning, needs_training(recipe))
    inputs = SplitInputs(
        properties=properties,
        price=price,
        recipe=recipe,
        sale_nos=(rows + 1).astype(np.int32),
        calibration_labels=labels,
        held_out=tuning.held_out if tuning else None,
    )
    profile = load_profile(options, float(recipe.level))
    return PlannedRun(
        sales=sales,
        options=options,
        inputs=inputs,
        splits=_splits(options, sales, rows, properties.property_codes, needs_training(recipe)),
        dimensions=dimensions,
        clusters=clusters,
        claims=claims,
        profile=profile,
        strata=strata_of(sales, options, dimensions[0].labels, profile) if options.stratum else [],
    )


def _recipe(options: RunOptions, tuning: Tuning | None) -> Recipe:
    model = SUPPLIED if options.valuation else options.model[0]
    if model == SUPPLIED and not options.valuation:
        raise InputError("To audit supplied figures, name their column with --valuation.")
    if tuning and options.method[0] == "cv-plus":
        raise InputError("cv-plus would calibrate on the sales that tuned the model: use another.")
    return Recipe(
        model=resolve_model(model) if isinstance(model, str) else model,
        params=tuning.params if tuning else {},
        method=options.method[0],
        level=parse_level(options.level or 0),
        by_value_band=(options.calibrate_by or "").casefold() == VALUE_BAND,
    )


def _calibration_column(options: RunOptions) -> str | None:
    is_band = (options.calibrate_by or VALUE_BAND).casefold() == VALUE_BAND
    return None if is_band else options.calibrate_by


def _with_clues(
    sales: Sales, options: RunOptions, claims: Claims, codes: Ints | None
) -> Properties:
    """What the size of a supplier's errors is learnt from."""
    features = [grouping.column_named(sales, name) for name in options.feature]
    for column in features:
        if column.is_joined or column.name in grouping.made_of_price(sales):
            why = "is joined, for groups only" if column.is_joined else "holds the sale price"
            raise InputError(f"The column '{column.name}' {why}, so it cannot be a --feature.")
    doubt = stated_doubt(claims.valuation, claims.lower, claims.upper, claims.confidence)
    return replace(arrange(features, len(sales), codes), stated_doubt=doubt)


def _only_valued(properties: Properties, valuation: Floats, rows: Ints) -> Properties:
    codes, doubt = properties.property_codes, properties.stated_doubt
    return replace(
        properties,
        numbers=properties.numbers[rows],
        codes=properties.codes[rows],
        property_codes=None if codes is None else codes[rows],
        supplied=valuation[rows],
        stated_doubt=None if doubt is None else doubt[rows],
    )


def _with_default_splits(
    options: RunOptions, sales: Sales, rows: Ints, tuning: Tuning | None, trains: bool
) -> RunOptions:
    n_dated = 0 if sales.sold_on is None else int((~np.isnat(sales.sold_on[rows])).sum())
    regimes = {*options.regime} or {
        "random",
        *(["date"] if n_dated >= MIN_SALES and not tuning else []),
    }
    regimes |= {"area"} if options.area and not options.regime else set()
    if tuning and regimes != {"random"}:
        raise InputError("A tuned model is audited on its held-out sales, so only at random.")
    if regimes & {"date", "forward"} and n_dated < MIN_SALES:
        raise InputError(
            f"Splitting by time needs --date and {MIN_SALES} dated sales, but there are {n_dated}."
        )
    n_splits = DEFAULT_SPLITS
    if options.valuation:
        n_splits = min(n_splits, max(_SUPPLIED_MIN_SPLITS, _SUPPLIED_ROWS // len(rows)))
    is_roll = default_profile(options) == "residential" and not has_ranges(options)
    if options.valuation and (trains or is_roll):
        n_splits = _SUPPLIED_MIN_SPLITS
    if options.is_vendor or is_roll:
        n_splits = min(n_splits, max(1, _VENDOR_ROWS // len(rows)))
    ordered = tuple(name for name in REGIMES if name in regimes)
    return replace(options, regime=ordered, splits=int(options.splits or n_splits))


def _splits(
    options: RunOptions, sales: Sales, rows: Ints, codes: Ints | None, trains: bool
) -> list[Split | int]:
    splits: list[Split | int] = (
        list(range(options.splits or 0)) if "random" in options.regime else []
    )
    if sales.sold_on is not None and "date" in options.regime:
        splits.append(partition.date_split(sales.sold_on[rows], trains))
    if sales.sold_on is not None and "forward" in options.regime:
        sold_on = sales.sold_on[rows]
        forward = partition.forward_splits(grouping.by_period(sold_on).codes, trains, sold_on)
        if not forward:
            raise InputError(f"--regime forward needs sales spread over {2 + trains} periods.")
        splits += forward
    if options.area and "area" in options.regime:
        areas = grouping.by_column(sales, options.area, as_codes=True)
        is_known = np.array(areas.labels)[areas.codes[rows]] != grouping.MISSING
        if len(np.unique(areas.codes[rows][is_known])) < 2:
            raise InputError(f"--regime area needs at least two areas in '{areas.name}'.")
        splits += partition.area_splits(np.where(is_known, areas.codes[rows], -1), codes, trains)
    return splits
