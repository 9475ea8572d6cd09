"""`init`: a commented plan that holds what is sure about a file, and candidates for the rest."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

from avmledger.audit.leakage import find_giveaway
from avmledger.data.references import REFERENCES
from avmledger.data.sales.read import open_columns
from avmledger.data.sales.suggestions import suggest_roles
from avmledger.data.sales.usable import Sales
from avmledger.errors import InputError
from avmledger.ledger.reader import Row
from avmledger.options.plans import as_plan, is_plan
from avmledger.options.run import RECOMMENDED, InitOptions, RunOptions
from avmledger.outputs import replacing
from avmledger.templating import text_environment
from avmledger.wording import printable
from avmledger.workflows.features import properties_of
from avmledger.workflows.run.planning import each_run
from avmledger.workflows.run.reading import read_audited, reading_options
from avmledger.workflows.run.summary import dataset_summary

_MOST_GROUPS = 200
_SALES_IN_A_GROUP = 20


class Draft(TypedDict):
    path: Path
    plan: dict[str, Any]
    undecided: dict[str, list[str]]  # The candidates for each role that the user must fill.
    giveaways: list[str]  # Features that the plan ignores, because they hold the price.
    groups: list[str]  # Columns that would make good groups.
    columns: list[str]
    dataset: Row | None  # None if no column could be read as the price.


def write_plan(options: InitOptions) -> Draft:
    path = Path(options.output or "").expanduser()
    if not isinstance(options.data, str) or is_plan(options.data):
        raise InputError("Name the file of sales to make a plan for.")
    if not is_plan(path):
        raise InputError(f"A plan's name must end in .toml, and {path} does not.")
    if path.exists() and not options.force:
        raise InputError(f"{path} exists: name another plan with -o, or replace it with --force.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write {path.name} in.")
    draft = _draft(RunOptions.of(options, force=False), path)
    text = text_environment().get_template("plan.toml.j2").render(draft, toml=_as_toml)
    with replacing(path) as new:
        new.write_text(text, "utf-8")
    return draft


def _draft(options: RunOptions, path: Path) -> Draft:
    if not (options.valuation or options.model or options.method or options.tuned):
        options = RunOptions.given(RECOMMENDED | options.changed())
    each_run(options)
    columns = open_columns(options.source, reading_options(options))
    # A reference dataset knows its own roles.
    reference = REFERENCES.get(str(options.data).casefold())
    stated = reference.fill(columns.options) if reference else options
    sure: dict[str, Any] = {}
    undecided = {}
    for role, candidates in suggest_roles(columns).items():
        if known := getattr(stated, role):
            sure[role] = known
        elif len(candidates) == 1:
            [sure[role]] = candidates
        else:
            undecided[role] = candidates
    options = replace(options, **sure)
    sales, giveaways = None, list[str]()
    if target := options.target or next(iter(undecided["target"]), None):
        sales, giveaways = _read(options, target)
    return {
        "path": path,
        "plan": as_plan(replace(options, ignore=[*options.ignore, *giveaways]), path.parent),
        "undecided": undecided,
        "giveaways": giveaways,
        "groups": _likely_groups(sales) if sales else [],
        "columns": columns.names,
        "dataset": dataset_summary(sales) if sales else None,
    }


def _read(options: RunOptions, target: str) -> tuple[Sales, list[str]]:
    """The sales, without the features that would stop a run by giving the price away."""
    giveaways: list[str] = []
    while True:
        trial = replace(options, target=target, ignore=[*options.ignore, *giveaways])
        sales = read_audited(trial)
        found = find_giveaway(properties_of(sales), sales.price, allowed=sales.options.asked_for)
        if found is None or not options.target:
            return sales, giveaways
        giveaways.append(found[0][0])


def _likely_groups(sales: Sales) -> list[str]:
    most = min(_MOST_GROUPS, len(sales) // _SALES_IN_A_GROUP)
    sizes = {name: len(column.labels) for name, column in sales.columns.items()}
    return sorted((n for n in sizes if 1 < sizes[n] <= most), key=lambda name: -sizes[name])


def _as_toml(value: Any) -> str:
    """TOML writes strings, numbers and lists as JSON does."""
    text = json.dumps(value, ensure_ascii=False)
    return text if printable(text) == text else json.dumps(value)
