"""A run's first screen."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from avmledger.ledger.reader import Row
from avmledger.report.audited import Audited
from avmledger.report.blocks import Query
from avmledger.report.formats import capital
from avmledger.report.sentences import assessment_hint, finding_text, run_title
from avmledger.report.summary.coverage import coverage_points
from avmledger.report.summary.faults import fault_points
from avmledger.report.summary.point import Point, Weight
from avmledger.report.summary.ratios import ratio_points

N_POINTS = 3


@dataclass(frozen=True)
class Summary:
    run: Row
    title: str
    verdict: str
    counts: Counter[str]
    ruling: str
    premise: str
    points: list[Point]
    next_step: str
    cautions: list[tuple[str, str]]
    signoff: Row | None
    query: Query


def summarise(audit: Audited) -> Summary:
    counts = Counter(finding["verdict"] for finding in audit.findings.rows)
    verdict = "fails" if counts["fails"] else "unclear" if counts["unclear"] else "holds"
    points = sorted(
        [*fault_points(audit), *coverage_points(audit), *ratio_points(audit)],
        key=lambda point: _rank(audit, point),
    )[:N_POINTS]
    return Summary(
        run=audit.run,
        title=run_title(audit.run),
        verdict=verdict,
        counts=counts,
        ruling=_ruling(audit, counts),
        premise=_premise(audit),
        points=points,
        next_step=_next_step(audit, verdict, points),
        cautions=list(_cautions(audit)),
        signoff=audit.reader.row(
            f"select * from signoffs where run_id = {audit.run_id} order by entry_no desc"
        ),
        query=audit.findings,
    )


def _rank(audit: Audited, point: Point) -> tuple[bool, bool, int]:
    """Failures come first, but a valuation alone always leads with its ratio study."""
    is_aside = audit.is_valuation_alone and point.weight == Weight.CONTEXT
    is_failure = point.verdict == "fails"
    if is_aside and is_failure:
        return not audit.found(topic="ratio", verdict="fails"), True, Weight.LEVEL
    return not is_failure, is_aside, point.weight


def _ruling(audit: Audited, counts: Counter[str]) -> str:
    failures = [f for f in audit.found(verdict="fails") if not audit.is_recalibrated(f["regime"])]
    topics = {failure["topic"] for failure in failures}
    intervals = f"The {audit.promise} intervals"
    if "timing" in topics:
        return "These valuations were not made blind, so the audit cannot vouch for them."
    if "coverage" in topics:
        wholes = {f["regime"] for f in failures if (f["topic"], f["kind"]) == ("coverage", "all")}
        where = "" if wholes else f" for some {audit.homes}"
        return f"{intervals} do not keep their promise{where}."
    if "live" in topics:
        return "The intervals now in use need attention."
    if topics & {"bounds", "width"}:
        return f"{intervals} fail no test of coverage, but are not fit for use as they are."
    if "ratio" in topics:
        where = "" if audit.found(topic="ratio", kind="all", verdict="fails") else " in some groups"
        if audit.is_valuation_alone:
            return f"The valuations fail the ratio study{where}."
        return f"{intervals} fail no test, but the valuations fail the ratio study{where}."
    if counts["fails"]:
        return "The supplied figures fail no check, but intervals calibrated around them do."
    if counts["unclear"]:
        return "No check fails, but the evidence does not settle them all."
    return "Every check that was run holds."


def _premise(audit: Audited) -> str:
    if audit.is_valuation_alone:
        return "These valuations came with no ranges, so they are judged against sale prices."
    return (
        f"Each valuation comes with an interval, a range meant to hold the sale price "
        f"{audit.promise} of the time."
    )


def _next_step(audit: Audited, verdict: str, points: list[Point]) -> str:
    if verdict == "fails":
        steps = (point.step for point in points if point.verdict == "fails")
        return next(steps, f"Go through the failures with `avmledger check {audit.run_id}`.")
    signing = f"record the decision with `avmledger signoff {audit.run_id}`"
    if verdict == "unclear":
        return (
            "An unclear check is not a pass. Decide whether the open ones matter for your use, "
            f"audit more sales if they do, and {signing}."
        )
    return f"Read the list of checks that were not run, then {signing}."


def _cautions(audit: Audited) -> Iterator[tuple[str, str]]:
    for finding in audit.found(topic="timing", verdict="unclear"):
        if finding["statistic"] == "valued_after_sale":
            yield "Not shown to be blind.", _blindness(audit, finding)
        else:
            yield (
                "The market may have moved.",
                f"{capital(finding_text(finding))}, and prices were not adjusted for time.",
            )
    for median in audit.found(statistic="median_ratio", kind="all") if audit.is_supplied else ():
        if hint := assessment_hint(median["estimate"], audit.run):
            yield "Check the assessment level.", hint
    if "random" in audit.splits and not audit.is_supplied:
        yield (
            "Overall coverage is no evidence.",
            "On random splits the method guarantees it, however poor the model.",
        )
    if not audit.dataset["options"]["reading"]["where"]:
        yield (
            "No filter for non-market sales was given.",
            "Any family transfers or forced sales in the file count like the rest.",
        )


def _blindness(audit: Audited, finding: Row) -> str:
    risk = "A value set after its sale looks better than it is."
    if not audit.settings["valued_on"]:
        return f"The valuations have no dates (`--valued-on`), so are not shown to be blind. {risk}"
    if finding["estimate"]:
        return f"{capital(finding_text(finding))}. {risk}"
    return f"Valuations or sales lack the dates that would show which came first. {risk}"
