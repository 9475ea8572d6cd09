"""A run's own row: what was asked for, and on what software."""

import json
import platform
import re
from typing import Any
lazy from importlib.metadata import version

import duckdb
import numpy as np

from avmledger.audit.inputs import Split
from avmledger.audit.methods import is_light, log_scale, needs_training
from avmledger.audit.models import MODEL_NAMES, SUPPLIED
from avmledger.ledger.definitions import tables
from avmledger.ledger.digest import canonical_json, json_digest
from avmledger.ledger.row_types import RunRow
from avmledger.options.base import declared
from avmledger.options.run import PlanOptions, RunOptions
from avmledger.version import VERSION
from avmledger.workflows.run.planning import PlannedRun
from avmledger.workflows.run.profile import has_ranges
from avmledger.workflows.run.roll_rows import roll_record
from avmledger.workflows.run.row_counts import row_counts
from avmledger.workflows.run.strata import assessed_share

# The dataset records how its file was read, and how work was spread makes no difference.
_SETTINGS = declared(RunOptions).keys() - {
    *declared(PlanOptions),
    *("model", "profile", "supplier", "roll", "prior"),  # These are recorded in another form.
}


def run_record(audit: PlannedRun) -> dict[str, Any]:
    """The row for stored_runs, less its fingerprint."""
    recipe, profile, claims = audit.inputs.recipe, audit.profile, audit.claims
    alpha, binding = float(1 - recipe.level), profile["binding"]
    settings = {name: getattr(audit.options, name) for name in _SETTINGS}
    settings |= {"level": float(recipe.level), "models_version": recipe.models_version}
    settings |= {"params": _params(audit), "profile": profile, "ties_at_cuts": _ties_at_cuts(audit)}
    if claims and needs_training(recipe):
        settings["features"] = audit.options.feature  # The dataset holds them only as kept columns.
    if claims and claims.delivery:
        settings["file"] = claims.delivery.file
    if claims and claims.sources:
        settings["sources"] = claims.sources
    if audit.sales.roll:
        settings["roll"] = roll_record(audit.sales, audit.options)
    # The profiles may be files, which a replay must do without.
    settings["strata"] = [
        {"name": own.name, "assessment_level": own.assessment_level}
        for own in audit.options.own_strata
    ]
    if audit.strata:
        settings["strata_profiles"] = json_digest([stratum.profile for stratum in audit.strata])
    tolerances = sorted(profile.keys() & tables()["stored_runs"].column_types.keys() - {"name"})
    return {
        "model": model_name(audit.options.model[0]) if audit.options.model else SUPPLIED,
        "name": audit.options.name or next(iter(audit.options.valuation), None),
        "method": recipe.method,
        "level": float(recipe.level),
        "is_log_scale": log_scale(recipe.method),
        "fsd_basis": claims and claims.fsd_basis,
        "fsd_multiple": claims and claims.fsd_multiple,
        "is_time_adjusted": claims is not None and claims.time_factor is not None,
        "trend_error": claims and claims.trend_error,
        "assessment_level": assessed_share(audit.options) if claims else None,
        **row_counts(audit, binding),
        "has_ranges": has_ranges(audit.options),
        "binding_topics": ",".join(binding),
        "fails_above": round(alpha + profile["fail_margin"], 10),
        "holds_up_to": round(alpha + profile["hold_margin"], 10),
        **{name: profile[name] for name in tolerances},
        "settings": canonical_json(settings),
        "environment": canonical_json(environment(is_light(recipe))),
    }


def model_name(model: Any) -> str:
    return model if isinstance(model, str) else f"{type(model).__module__}:{type(model).__name__}"


def is_own_model(name: str) -> bool:
    return name not in MODEL_NAMES and name != SUPPLIED


def recorded_options(run: RunRow, own_model: Any = None) -> RunOptions:
    """A recorded run's options. A user's own model must be handed in: none is imported by name."""
    settings = json.loads(run["settings"])
    options = {name: value for name, value in settings.items() if name in _SETTINGS}
    options["feature"] = settings.get("features")
    if run["model"] != SUPPLIED:
        options["model"] = [own_model if is_own_model(run["model"]) else run["model"]]
    return RunOptions.given(options)


def environment(is_numpy_alone: bool = False) -> dict[str, str]:
    versions = {
        "avmledger": VERSION,
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "numpy": np.__version__,
        "duckdb": duckdb.__version__,
    }
    if not is_numpy_alone:
        versions |= {name: version(name) for name in ("scikit-learn", "scipy", "lightgbm")}
    return versions


def _params(audit: PlannedRun) -> dict[str, Any]:
    recipe = audit.inputs.recipe
    if isinstance(recipe.model, str):
        return recipe.params
    # Addresses differ from one process to the next, and say nothing about the model.
    given = recipe.model.get_params().items()
    return {name: re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))[:200] for name, value in given}


def _ties_at_cuts(audit: PlannedRun) -> bool:
    """Whether sales of one day fall on both sides of a cut in the date split."""
    by_date = [s for s in audit.splits if isinstance(s, Split) and s.regime == "date"]
    if not by_date or audit.sales.sold_on is None:
        return False
    dates = audit.sales.sold_on[audit.inputs.sale_nos - 1].view(np.int64)
    train, calibration, test = (dates[by_date[0].roles == role] for role in range(3))
    return bool(
        calibration.max() == test.min() or (len(train) and train.max() == calibration.min())
    )
