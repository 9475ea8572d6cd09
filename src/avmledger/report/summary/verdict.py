"""A run's first screen."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from avmledger.ledger.reader import Row
from avmledger.report.audited import Audited
from avmledger.report.blocks import Query
from avmledger.report.formats import capital
from avmledger.report.sections.fairness import n_groups_with_gaps
from avmledger.report.sentences import assessment_hint, finding_text
from avmledger.report.summary.coverage import WHERE, coverage_points
from avmledger.report.summary.faults import fault_points
from avmledger.report.summary.point import Point, Weight
from avmledger.report.summary.ratios import ratio_points
from avmledger.wording import counted, listed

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
    counts = Counter(finding["verdict"] for finding in audit.found(is_binding=True))
    verdict = "fails" if counts["fails"] else "unclear" if counts["unclear"] else "holds"
    points = _most_important(audit)
    return Summary(
        run=audit.run,
        title=audit.title,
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


def _most_important(audit: Audited) -> list[Point]:
    points = sorted(
        [*fault_points(audit), *coverage_points(audit), *ratio_points(audit)],
        key=lambda point: (point.verdict != "fails", point.weight),
    )
    if audit.is_valuation_alone and points and points[0].weight == Weight.CONTEXT:
        # Only the audit's own intervals fail. That is told, but the ratio study leads.
        theirs = [point for point in points if point.weight != Weight.CONTEXT]
        return [*theirs[: N_POINTS - 1], points[0]]
    return points[:N_POINTS]


def _ruling(audit: Audited, counts: Counter[str]) -> str:
    failures = audit.found(verdict="fails", is_binding=True)
    topics = {failure["topic"] for failure in failures}
    if "timing" in topics:
        return "Some valuations were not made blind, so the audit cannot vouch for them."
    if audit.found(statistic="alarm", verdict="fails"):
        return f"The {audit.promise} intervals now in use are not keeping their promise."
    if "coverage" in topics:
        where = _where_broken(audit, [f for f in failures if f["topic"] == "coverage"])
        return f"The {audit.promise} intervals do not keep their promise{where}."
    if "live" in topics:
        return "The intervals now in use come from a run that is out of date."
    extent = "" if audit.found(topic="ratio", kind="all", verdict="fails") else " in some groups"
    faults = ["some intervals are unusable"] if topics & {"bounds", "width"} else []
    faults += [f"the valuations fail the ratio study{extent}"] if "ratio" in topics else []
    if faults:
        opening = "" if audit.is_valuation_alone else "no test of coverage fails, but "
        return capital(f"{opening}{listed(faults)}.")
    if audit.found(verdict="fails"):
        return "The supplied figures fail no check, but intervals calibrated around them do."
    if counts["unclear"]:
        return "No check fails, but the evidence does not settle them all."
    return "Every check that was run holds."


def _where_broken(audit: Audited, failures: list[Row]) -> str:
    broken = [failure["regime"] for failure in failures if failure["kind"] == "all"]
    if audit.lead_regime in broken:
        return ""
    places = [WHERE[regime] for regime in broken]
    if any(failure["regime"] not in broken for failure in failures):
        places.insert(0, f"for some {audit.homes}")
    return f" {', or '.join(places)}"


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
    for finding in audit.found(statistic="valued_after_sale", verdict="unclear"):
        risk = "A value set after its sale looks better than it is."
        yield "The valuations are not shown to be blind.", f"{_blindness(audit, finding)} {risk}"
    for finding in audit.found(statistic="months_apart", verdict="unclear"):
        gap = "The time between valuation and sale is not known"
        if audit.settings["valued_on"]:
            gap = capital(finding_text(finding))
        yield "The market may have moved.", f"{gap}, and prices were not adjusted for time."
    for finding in audit.found(statistic="earlier_alarm")[:1]:
        yield (
            "The renewed intervals have yet to prove themselves.",
            f"{capital(finding_text(finding))}, in {counted(finding['n_sales'], 'sale')}.",
        )
    if n_groups := n_groups_with_gaps(audit):
        yield (
            "Fair lending needs a closer look.",
            f"In {counted(n_groups, 'group')} of areas, {audit.homes} are covered less often or "
            "undervalued more often than in the largest group.",
        )
    for median in audit.found(statistic="median_ratio", kind="all") if audit.is_supplied else ():
        if hint := assessment_hint(median["estimate"], audit.run):
            yield "Check the assessment level.", hint
    for cod in audit.found(statistic="cod", kind="all") if audit.is_supplied else ():
        if cod["estimate"] is not None and cod["estimate"] < audit.settings["profile"]["cod"][0]:
            yield (
                f"The valuations are unusually close to the prices ({finding_text(cod)}).",
                "They may have been set to match known prices, or the model may be very accurate.",
            )
    if "random" in audit.splits and not audit.is_supplied:
        yield (
            "Overall coverage is no evidence.",
            f"On random splits the method {audit.guarantees} it, however poor the model.",
        )
    if not audit.dataset["options"]["reading"]["where"]:
        yield (
            "No filter for non-market sales was given.",
            "Any family transfers or forced sales in the file count like the rest.",
        )


def _blindness(audit: Audited, finding: Row) -> str:
    if not audit.settings["valued_on"]:
        return "They have no dates (`--valued-on`)."
    if finding["estimate"]:
        return f"{capital(finding_text(finding))}."
    return "Valuations or sales lack the dates that would show which came first."
