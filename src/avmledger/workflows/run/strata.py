"""Each class of property's assessment level and standards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from avmledger.arrays import Floats
from avmledger.data.parsing.labels import label_key
from avmledger.data.sales.usable import Sales
from avmledger.errors import InputError
from avmledger.options.rolls import StratumOptions
from avmledger.options.run import RunOptions
from avmledger.options.values import parse_share
from avmledger.wording import nearest
from avmledger.workflows.run.grouping import by_column
from avmledger.workflows.run.profile import load_profile

MAX_STRATA = 1000


@dataclass(frozen=True)
class Stratum:
    name: str
    assessment_level: float
    profile: dict[str, Any]


def assessed_share(options: RunOptions, stratum: str | None = None) -> float:
    given = _own(options, stratum).assessment_level or options.assessment_level
    return 1.0 if given is None else float(parse_share(given, "--assessment-level"))


def assessed_shares(sales: Sales, options: RunOptions) -> Floats | float:
    """The legal fraction of value for each row."""
    if not any(own.assessment_level for own in options.own_strata):
        return assessed_share(options)
    classes = by_column(sales, str(options.stratum), as_codes=True)
    return np.array([assessed_share(options, label) for label in classes.labels])[classes.codes]


def strata_of(
    sales: Sales, options: RunOptions, classes: Sequence[str], profile: dict[str, Any]
) -> list[Stratum]:
    """The `classes` that have sales, in their order, and then the rest of the roll's."""
    names: dict[str, str] = {}
    for label in classes:
        if names.setdefault(label_key(label), label) != label:
            raise InputError(
                f"The strata '{names[label_key(label)]}' and '{label}' look like one class: "
                "spell them alike, with --derive."
            )
    if sales.roll:
        for label in by_column(sales.roll.parcels, str(options.stratum), as_codes=True).labels:
            names.setdefault(label_key(label), label)
    if len(names) > MAX_STRATA:
        raise InputError(f"--stratum can have {MAX_STRATA:,} classes, not {len(names):,}.")
    return [
        Stratum(name, assessed_share(options, name), _profile(options, name, profile))
        for name in names.values()
    ]


def _own(options: RunOptions, stratum: str | None) -> StratumOptions:
    tables: Any = options.strata if stratum else ()
    key = label_key(stratum or "")
    own = (table for table in tables if label_key(str(table.get("name")).strip()) == key)
    return StratumOptions.given(next(own, {}))


def check_names(given: Sequence[StratumOptions], found: Sequence[Stratum]) -> None:
    """A misspelt class would get the wrong level and ranges."""
    names = {label_key(stratum.name): stratum.name for stratum in found}
    keys = [label_key(str(own.name).strip()) for own in given]
    for own, key in zip(given, keys, strict=True):
        if key not in names:
            known = nearest(str(own.name), names.values())
            raise InputError(f"The plan has a stratum '{own.name}', but the data has not: {known}")
        if keys.count(key) > 1:
            raise InputError(f"The plan has the stratum '{own.name}' twice.")


def _profile(options: RunOptions, stratum: str, of_run: dict[str, Any]) -> dict[str, Any]:
    """A stratum's profile gives only the ranges, about the run's own target."""
    if (name := _own(options, stratum).profile) is None:
        return of_run
    own = load_profile(replace(options, profile=name), float(options.level or 0))
    if own["target"] not in (1, of_run["target"]):
        raise InputError(
            f"The profile of the stratum '{stratum}' has a `target` of its own: give the stratum "
            "an `assessment_level` instead."
        )
    return own | {"target": of_run["target"]}
