"""`check`: runs' verdicts as a gate."""

from typing import TypedDict

from avmledger.errors import InputError
from avmledger.ledger.judgement import (
    Judgement,
    judge,
    keep_deciding_findings,
    keep_findings,
    worst,
)
from avmledger.ledger.overview import run_overview
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.row_types import Finding, Verdict
from avmledger.ledger.store import LedgerFile
from avmledger.options.ledger import CheckOptions
from avmledger.wording import nearest
from avmledger.workflows.live.monitor import live_run_ids


class Checked(TypedDict):
    run_id: int  # The last of the runs with the worst verdict.
    level: float
    verdict: Verdict
    passed: bool
    runs: list[Row]  # Each one's overview and Judgement, narrowed to what the gate rests on.
    findings: list[Finding]


class GateRow(TypedDict):
    topic: str
    regime: str
    statistic: str
    topic_verdict: Verdict
    part_verdict: Verdict


def check(options: CheckOptions, ledger: LedgerFile) -> Checked:
    with ledger.read() as reader:
        run_ids = reader.run_ids([options.run])
        if options.run is None and {*options.topic, *options.regime} == {"live"}:
            run_ids = live_run_ids(reader, None)
        if options.topic or options.regime:
            keep_findings(reader, run_ids)
        else:
            keep_deciding_findings(reader, run_ids)
        runs = [{**run_overview(reader, i), **_gated(reader, i, options)} for i in run_ids]
    findings: list[Finding] = [finding for run in runs for finding in run["findings"]]
    verdict = worst(run["verdict"] for run in runs)
    deciding = [run for run in runs if run["verdict"] == verdict][-1]
    # Fairness never holds, so its best outcome must not stop even a strict gate.
    is_open = options.strict and any(
        finding["verdict"] == "unclear" and finding["reason"] != "no_gap_shown"
        for finding in findings
    )
    return {
        "run_id": deciding["run_id"],
        "level": deciding["level"],
        "verdict": verdict,
        "passed": verdict == "holds" and not is_open,
        "runs": runs,
        "findings": findings,
    }


def _gated(reader: Reader, run_id: int, options: CheckOptions) -> Judgement:
    judged = judge(reader, run_id)
    if not (options.topic or options.regime):
        judged["findings"] = [finding for finding in judged["findings"] if finding["is_binding"]]
        judged["topics"] = [topic for topic in judged["topics"] if topic["is_binding"]]
        judged["unjudged"] = [groups for groups in judged["unjudged"] if groups["is_binding"]]
        return judged
    named = {"topics": options.topic, "by_topic": bool(options.topic)}
    named |= {"regimes": options.regime, "by_regime": bool(options.regime)}
    rows = reader.fetch(GateRow, "verdicts/gate", run_id=run_id, **named)
    _refuse_empty_parts(judged, rows, options)
    chosen = {(row["topic"], row["regime"], row["statistic"]) for row in rows}
    judged["verdict"] = worst(row["part_verdict"] for row in rows)
    judged["findings"] = [
        f for f in judged["findings"] if (f["topic"], f["regime"], f["statistic"]) in chosen
    ]
    judged["topics"] = [
        {
            "topic": topic,
            "is_binding": True,
            "verdict": worst(row["topic_verdict"] for row in rows if row["topic"] == topic),
        }
        for topic in sorted({row["topic"] for row in rows})
    ]
    parts = {(topic, regime) for topic, regime, _ in chosen}
    judged["unjudged"] = [u for u in judged["unjudged"] if (u["topic"], u["regime"]) in parts]
    return judged


def _refuse_empty_parts(judged: Judgement, rows: list[GateRow], options: CheckOptions) -> None:
    """A gate must never pass for lack of findings."""
    for name, wanted in (("topic", options.topic), ("regime", options.regime)):
        known = {str(finding.get(name)) for finding in judged["findings"]}
        for value in sorted(set(wanted) - {row.get(name) for row in rows}):
            hint = "" if value in known else f": {nearest(value, sorted(known))}"
            raise InputError(
                f"Run {judged['run_id']} has no findings for the {name} '{value}'"
                + (hint or " that this gate could rest on.")
            )
