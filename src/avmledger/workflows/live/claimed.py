"""What a supplier claims in a file of orders: the figures that its run was audited on."""

from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats
from avmledger.audit.claims import fsd_bounds, fsd_fractions, score_fractions
from avmledger.data.sales.usable import Sales
from avmledger.errors import InputError
from avmledger.options.live import ValueOptions
from avmledger.options.suppliers import FIGURES
from avmledger.workflows.live.model import LiveRun
from avmledger.workflows.run.grouping import column_named
from avmledger.workflows.run.strata import assessed_shares


@dataclass(frozen=True)
class Claimed:
    """One value for each row. NaN is missing."""

    valuation: Floats
    lower: Floats
    upper: Floats
    fsd: Floats
    confidence: Floats


def figure_columns(given: ValueOptions, run: LiveRun) -> dict[str, str]:
    """The file's column for each figure: the run's own, unless the user renames it."""
    columns = {}
    for figure in FIGURES:
        renamed, recorded = getattr(given, figure), getattr(run.audit.options, figure)
        if renamed and not recorded:
            why = "has a model of its own" if not run.audit.claims else "was audited without it"
            raise InputError(f"Run {run.run_id} {why}, so it takes no --{figure}.")
        # A score is sealed only beside the supplier's own range.
        if recorded and (figure == "valuation" or run.has_ranges):
            columns[figure] = renamed or recorded[0]
    return columns


def claimed_in(read: Sales, columns: dict[str, str], run: LiveRun) -> Claimed:
    share, nothing = assessed_shares(read, run.audit.options), np.full(len(read), np.nan)
    given = {figure: column_named(read, name).values for figure, name in columns.items()}
    valuation = np.where(given["valuation"] > 0, given["valuation"] / share, np.nan)
    given = {name: np.where(valuation > 0, values, np.nan) for name, values in given.items()}
    lower = upper = fsd = confidence = nothing
    claims = run.audit.claims
    if "lower" in given:
        # Vendors write a missing range as zeros, as they do a missing value.
        lower, upper = (
            np.where(given["upper"] > 0, given[side] / share, np.nan) for side in ("lower", "upper")
        )
    elif (given.get("fsd", nothing) > 0).any():
        assert claims and claims.fsd_multiple and claims.fsd_basis
        fsd = fsd_fractions(given["fsd"], columns["fsd"])
        lower, upper = fsd_bounds(valuation, claims.fsd_multiple * fsd, claims.fsd_basis)
    if not np.isnan(given.get("confidence", nothing)).all():
        confidence = score_fractions(given["confidence"], columns["confidence"], is_sample=True)
    return Claimed(valuation, lower, upper, fsd, confidence)
