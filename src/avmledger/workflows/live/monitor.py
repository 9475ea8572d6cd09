"""`monitor`: realised coverage and the alarm, as the ledger's views give them."""

from typing import TypedDict

from avmledger.errors import InputError
from avmledger.ledger.reader import Reader, Row, without
from avmledger.ledger.store import LedgerFile


class MonitoredRun(TypedDict):
    run_id: int
    level: float
    false_alarm_rate: float


def live_run_ids(reader: Reader, wanted: int | None) -> list[int]:
    """The run asked for, or else all that have issued intervals."""
    latest = reader.run_id(wanted)
    live = sorted({row["run_id"] for row in reader.select(Row, "stored_calibrations")})
    if live and wanted is None:
        return live
    if latest not in live:
        raise InputError(f"Run {latest} has issued no intervals: start with `avmledger value`.")
    return [latest]


def live_findings(reader: Reader, run_id: int) -> list[Row]:
    if reader.last("stored_runs", "model", run_id=run_id) != "supplied":
        reader.leave_empty("order_findings")
    return reader.select(Row, "live_findings", "statistic, subgroup_no", run_id=run_id)


def monitor(ledger: LedgerFile, run_id: int | None = None) -> Row:
    """With no run named, this is the latest in alarm, if any is, and it lists the others."""
    with ledger.read() as reader:
        run_ids = live_run_ids(reader, run_id)
        reader.keep("alarms", run_ids)
        *others, shown = reader.fetch(Row, "live/standing_alarms", run_ids=run_ids)
        key = {"run_id": shown["run_id"]}
        [run] = reader.select(MonitoredRun, "stored_runs", **key)
        [counts] = reader.fetch(Row, "report/live/issued", **key)
        in_force = reader.select(Row, "live_calibrations", "calibration_no", **key)[-1]
        not_scored = reader.fetch(Row, "live/not_scored", **key)
        coverage, alarms = (
            [without(row, "run_id") for row in reader.select(Row, view, order, **key)]
            for view, order in (
                ("live_coverage", "subgroup_no, month"),
                ("alarms", "calibration_no, subgroup_no"),
            )
        )
        findings = live_findings(reader, shown["run_id"])
    current = [alarm for alarm in alarms if alarm["is_current"]]
    whole = next((row for row in coverage if row["kind"] == "all" and not row["month"]), {})
    return {
        **run,
        "alarm": any(alarm["alarm_on"] for alarm in current),
        **counts,
        "coverage": whole.get("coverage"),
        "not_scored": {row["outcome"]: row["n_sales"] for row in not_scored},
        "calibration_no": current[0]["calibration_no"],
        "market_factor": in_force["market_factor"],
        "aim": in_force["aim"],
        "months": [row for row in coverage if row["kind"] == "all" and row["month"]],
        "subgroups": [row for row in coverage if row["kind"] != "all" and not row["month"]],
        "streams": current,
        "earlier_alarms": [a for a in alarms if a["alarm_on"] and not a["is_current"]],
        "findings": findings,
        "other_runs": others,
    }


def nearest_to_alarm(monitored: Row, most: int | None) -> list[tuple[Row, Row]]:
    """Subgroups, each with its CUSUM, in their own order."""
    streams = {stream["subgroup_no"]: stream for stream in monitored["streams"]}
    pairs = [(group, streams[group["subgroup_no"]]) for group in monitored["subgroups"]]
    pairs.sort(
        key=lambda pair: (not pair[1]["alarm_on"], -pair[1]["cusum"] / pair[1]["alarm_limit"])
    )
    return sorted(pairs[:most], key=lambda pair: pair[0]["subgroup_no"])
