"""The figures that follow a run, which all come from the views, and those of a dry run."""

from collections import Counter
from typing import Any, TypedDict

import numpy as np

from avmledger.data.sales.usable import Sales
from avmledger.ledger.judgement import judge, keep_findings, slow_topics
from avmledger.ledger.overview import in_regime_order, run_overview
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.row_types import Verdict
from avmledger.workflows.run.planning import PlannedRun
from avmledger.workflows.run.roll_rows import roll_record
from avmledger.workflows.run.suppliers import match_account

MOST_SUBGROUPS = 5
# Past this, topics that do not count would keep the user waiting for a verdict that is known.
MOST_SALES_FOR_EVERY_TOPIC = 10_000


class CoverageTest(TypedDict):
    regime: str
    dimension: str
    subgroup: str
    kind: str
    n_sales: int
    coverage: float
    verdict: Verdict
    is_promised: bool


def run_summaries(reader: Reader, run_ids: list[int], has_findings: bool = False) -> list[Row]:
    left_out = [] if has_findings else slow_topics(reader, run_ids, MOST_SALES_FOR_EVERY_TOPIC)
    runs = [run_overview(reader, run_id) | {"topics_left_out": left_out} for run_id in run_ids]
    if not has_findings:
        keep_findings(reader, run_ids, left_out, ["ratio_summary"] * all(map(_has_study, runs)))
        if "roll" in runs[0]["settings"]:
            reader.keep("equalization", run_ids)  # The roll's level is made of it too.
    return [_run_summary(reader, run) for run in runs]


def _has_study(run: Row) -> bool:
    """For a plan's suppliers the verdict's line on ratios is enough, unless they count."""
    settings = run["settings"]
    is_wanted = not settings.get("is_vendor") or "ratio" in settings["profile"]["binding"]
    return run["model"] == "supplied" and is_wanted and "ratio" not in run["topics_left_out"]


def _run_summary(reader: Reader, run: Row) -> Row:
    run_id = run["run_id"]
    judged = judge(reader, run_id)
    is_supplied = run["model"] == "supplied"
    # `run_summary` only adds metrics of supplied figures, and takes longer to plan.
    view = "run_summary" if is_supplied else "regime_summary"
    regimes: dict[str, Row] = {}
    for row in in_regime_order(reader.select(Row, view, run_id=run_id)):
        figures = {name: row[name] for name in ("mean", "sd", "min", "max")}
        regimes.setdefault(row["regime"], {"n_splits": row["n_splits"]})[row["metric"]] = figures
    tests = reader.fetch(CoverageTest, "runs/coverage_tests", run_id=run_id)
    own = [test for test in tests if test["is_promised"]]
    weak = [test for test in own if test["kind"] != "all" and test["coverage"] < run["level"]]
    summary = {
        **run,
        **judged,
        # The findings that the verdict's lines tell of. The view has the rest.
        "findings": [
            f
            for f in judged["findings"]
            if not f["subgroup_no"] or f["severity"] > 0 or f["topic"] == "fairness"
        ],
        "metrics": regimes,
        "overall_coverage": in_regime_order([test for test in tests if test["kind"] == "all"]),
        "coverage_verdicts": dict(Counter(sorted(test["verdict"] for test in own))),
        "worst_subgroups": weak[:MOST_SUBGROUPS],
    }
    return summary | _supplied_summary(reader, run) if is_supplied else summary


def _supplied_summary(reader: Reader, run: Row) -> Row:
    run_id, settings, has_study = run["run_id"], run["settings"], _has_study(run)

    def ask(needs: str, view: str, order: str, **keys: str) -> list[Row]:
        """Planning a view takes time, even for a run that has no rows in it."""
        is_wanted = any(settings.get(option) for option in needs.split())
        return reader.select(Row, view, order, run_id=run_id, **keys) if is_wanted else []

    states = reader.fetch(Row, "runs/claim_states", run_id=run_id)
    return {
        "claims": {row["state"]: row["n_sales"] for row in states},
        "matching": reader.fetch(Row, "report/supplied/matching", run_id=run_id)
        if "file" in settings
        else [],
        "fsd_buckets": ask("fsd", "fsd_buckets", "subgroup_no"),
        "confidence_buckets": ask("confidence", "confidence_buckets", "subgroup_no"),
        "cutoffs": ask("fsd confidence", "cutoffs", "measure, cutoff"),
        "listing": ask("list_price", "accuracy", "subgroup_no", regime="supplied", kind="listing"),
        "ratio_study": (
            reader.select(Row, "ratio_summary", "statistic", run_id=run_id) if has_study else []
        ),
        "screening": reader.select(Row, "screening", "step_no", run_id=run_id)
        if has_study and reader.last("stored_deed_lots", "source_row", run_id=run_id)
        else [],
        "equalization": ask("stratum roll", "equalization", "subgroup_no, stratum"),
        "roll_level": next(iter(ask("roll", "roll_levels", "run_id")), None),
        "representation": reader.fetch(Row, "report/ratio/representation", run_id=run_id)
        if "roll" in settings
        else [],
        "value_changes": ask("roll", "value_changes", "run_id", dimension="all"),
    }


def dry_run_summary(audits: list[PlannedRun]) -> dict[str, Any]:
    """How the file was read and what a run would store."""
    sales = audits[0].sales
    dated = np.empty(0) if sales.sold_on is None else sales.sold_on[~np.isnat(sales.sold_on)]
    return {
        "dataset": dataset_summary(sales),
        "price_min": float(sales.price.min()),
        "price_max": float(sales.price.max()),
        "price_sum": float(sales.price.sum()),
        "first_sold_on": str(dated.min()) if len(dated) else None,
        "last_sold_on": str(dated.max()) if len(dated) else None,
        "groups": {dimension.name: len(dimension.labels) for dimension in audits[0].dimensions},
        "suppliers": [
            {"name": name, "file": claims.delivery.file, "matching": match_account(claims)}
            for name, claims in {audit.options.name: audit.claims for audit in audits}.items()
            if claims and claims.delivery
        ],
        "roll": sales.roll and roll_record(sales, audits[0].options),
        "strata": [
            {"name": s.name, "assessment_level": s.assessment_level, "profile": s.profile["name"]}
            for s in audits[0].strata
        ],
        "n_runs": len(audits),
        "n_splits": len(audits[0].splits),
    }


def dataset_summary(sales: Sales) -> Row:
    """Sales that are not yet recorded, in the shape of a recorded run's `dataset`."""
    reasons = Counter(sales.exclusion_reasons.tolist()).most_common()
    return {
        "name": sales.name,
        "sha256": sales.sha256,
        "n_sales": len(sales),
        "n_excluded": len(sales.excluded_rows),
        "n_lookalikes": sales.n_lookalikes,
        "exclusions": [{"reason": reason, "n_rows": n_rows} for reason, n_rows in reasons],
        "columns": [
            {"used_as" if key == "use" else key: value for key, value in vars(reading).items()}
            for reading in sales.readings
        ],
        "options": {
            "features": sales.features,
            "reading": sales.options.as_recorded(),
            "remarks": sales.remarks,
        },
    }
