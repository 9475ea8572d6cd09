"""`monitor`: realised coverage and the alarm, as the ledger's views give them."""

from avmledger.audit.monitoring import HORIZON_SALES
from avmledger.errors import InputError
from avmledger.ledger.reader import Reader, Row


def live_run_id(reader: Reader, wanted: int | None) -> int:
    """The run asked for, or else the latest that has issued intervals."""
    latest = reader.run_id(wanted)
    live = [row["run_id"] for row in reader.rows("select run_id from stored_calibrations")]
    if live and wanted is None:
        return int(max(live))
    if latest not in live:
        raise InputError(f"Run {latest} has issued no intervals: start with `avmledger value`.")
    return latest


def monitor(reader: Reader, run_id: int | None = None) -> Row:
    run_id = live_run_id(reader, run_id)
    of_run = f"where run_id = {run_id}"
    [run] = reader.rows(f"select run_id, level, false_alarm_rate from stored_runs {of_run}")
    [counts] = reader.rows(
        f"""
        select
            count(*) as n_issued,
            count(price) as n_scored,
            count(*) filter (where sealed_before_sale) as n_sealed_before_sale,
            count(price) filter (where isinf(upper_bound)) as n_unbounded
        from valuations {of_run}
        """
    )
    not_scored = reader.execute(
        f"select outcome, count(*) from settlements {of_run} and is_current "
        "and outcome <> 'scored' group by outcome order by count(*) desc, outcome"
    ).fetchall()
    coverage = reader.rows(
        f"select * exclude (run_id) from live_coverage {of_run} order by subgroup_no, month"
    )
    alarms = reader.rows(
        f"select * exclude (run_id) from alarms {of_run} order by calibration_no, subgroup_no"
    )
    current = [alarm for alarm in alarms if alarm["is_current"]]
    whole = next((row for row in coverage if row["kind"] == "all" and not row["month"]), {})
    return run | {
        "alarm": any(alarm["alarm_on"] for alarm in current),
        **counts,
        "coverage": whole.get("coverage"),
        "not_scored": dict(not_scored),
        "horizon_sales": HORIZON_SALES,
        "calibration_no": current[0]["calibration_no"],
        "months": [row for row in coverage if row["kind"] == "all" and row["month"]],
        "subgroups": [row for row in coverage if row["kind"] != "all" and not row["month"]],
        "streams": current,
        "earlier_alarms": [a for a in alarms if a["alarm_on"] and not a["is_current"]],
        "findings": reader.rows(
            f"select * from live_findings() {of_run} order by statistic, subgroup_no"
        ),
    }
