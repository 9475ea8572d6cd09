"""The figures that follow a run, and the list of runs. All come from the views."""

from collections import Counter
from typing import Any

import numpy as np

from avmledger.ledger.overview import in_regime_order, run_overview
from avmledger.ledger.reader import Reader, Row
from avmledger.workflows.run.planning import PlannedRun

MOST_SUBGROUPS = 5
RUNS_QUERY = """
    with verdicts as (
        select
            run_id,
            count(*) filter (where verdict = 'fails') as n_fails,
            count(*) filter (where verdict = 'unclear') as n_unclear,
            count(*) filter (where verdict = 'holds') as n_holds
        from findings where is_binding group by run_id
    ),
    decisions as (
        select run_id, arg_max(decision, entry_no) as signoff from signoffs group by run_id
    )
    select
        run_id, datasets.name as dataset, n_sales, model, method, level, recorded_at,
        case when n_fails > 0 then 'fails' when n_unclear > 0 then 'unclear' else 'holds' end
            as verdict,
        n_fails, n_unclear, n_holds, signoff,
        settings ->> '$.valuation[0]' as valuation
    from runs
    inner join datasets using (dataset_id)
    inner join verdicts using (run_id)
    left join decisions using (run_id)
    order by run_id
"""


def run_summary(reader: Reader, run_id: int) -> Row:
    run = run_overview(reader, run_id)
    is_supplied = run["model"] == "supplied"
    # `run_summary` only adds metrics of supplied figures, and takes longer to plan.
    view = "run_summary" if is_supplied else "regime_summary"
    regimes: dict[str, Row] = {}
    for row in in_regime_order(reader.rows(f"select * from {view} where run_id = {run_id}")):
        figures = {name: row[name] for name in ("mean", "sd", "min", "max")}
        regimes.setdefault(row["regime"], {"n_splits": row["n_splits"]})[row["metric"]] = figures
    tests = reader.rows(
        "select regime, dimension, subgroup, kind, n_sales, coverage, verdict from coverage_tests "
        f"where run_id = {run_id} order by verdict <> 'fails', p_value, subgroup_no, regime"
    )
    weak = [t for t in tests if t["kind"] != "all" and t["coverage"] < run["level"]]
    summary = {
        **run,
        "metrics": regimes,
        "overall_coverage": in_regime_order([test for test in tests if test["kind"] == "all"]),
        "coverage_verdicts": dict(Counter(sorted(test["verdict"] for test in tests))),
        "worst_subgroups": weak[:MOST_SUBGROUPS],
        "bound_findings": in_regime_order(
            reader.rows(
                f"select * from bound_findings where run_id = {run_id} and verdict <> 'holds' "
                "order by statistic"
            )
        ),
    }
    return summary | _supplied_summary(reader, run_id) if is_supplied else summary


def _supplied_summary(reader: Reader, run_id: int) -> Row:
    where = f"where run_id = {run_id}"
    states = reader.execute(f"select state, count(*) from claims {where} group by 1 order by 1")
    return {
        "claims": dict(states.fetchall()),
        "fsd_buckets": reader.rows(f"select * from fsd_buckets {where} order by subgroup_no"),
        "timing_findings": reader.rows(f"select * from timing_findings {where}"),
        "ratio_study": reader.rows(f"select * from ratio_summary {where} order by statistic"),
    }


def list_runs(reader: Reader) -> list[Row]:
    return reader.rows(RUNS_QUERY)


def dry_run_summary(audits: list[PlannedRun]) -> dict[str, Any]:
    """How the file was read and what a run would store."""
    sales = audits[0].sales
    reasons = Counter(sales.exclusion_reasons.tolist()).most_common()
    dated = np.empty(0) if sales.sold_on is None else sales.sold_on[~np.isnat(sales.sold_on)]
    return {
        "dataset": {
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
            "options": {"features": sales.features, "reading": sales.options.as_recorded()},
        },
        "price_min": float(sales.price.min()),
        "price_max": float(sales.price.max()),
        "price_sum": float(sales.price.sum()),
        "first_sold_on": str(dated.min()) if len(dated) else None,
        "last_sold_on": str(dated.max()) if len(dated) else None,
        "groups": {dimension.name: len(dimension.labels) for dimension in audits[0].dimensions},
        "n_runs": len(audits),
        "n_splits": len(audits[0].splits),
    }
