"""What the tests of coverage come to, with each weak spot told once."""

from collections import Counter
from collections.abc import Iterator

from avmledger.ledger.reader import Row
from avmledger.report.audited import Audited
from avmledger.report.formats import capital
from avmledger.report.sentences import REGIME_NAMES, subgroup_name
from avmledger.report.summary.point import Point, Weight
from avmledger.wording import amount, counted, listed, percent

_BADLY_SHORT = 0.1
_LOPSIDED = 1.5
_SAME_SPOT_SHARE = 0.5
_MOST_NAMED = 4
WHERE = {
    "supplied": "overall",
    "random": "overall",
    "date": "on the latest sales",
    "forward": "on later sales",
    "area": "in unseen areas",
}


def coverage_points(audit: Audited) -> Iterator[Point]:
    tests = audit.found(topic="coverage")
    claimed = [test for test in tests if not audit.is_recalibrated(test["regime"])]
    for test in claimed:
        # The method guarantees the overall figure on random splits, so it is no evidence.
        if test["kind"] == "all" and (test["regime"] != "random" or test["verdict"] == "fails"):
            yield _overall(audit, test)
    groups = [test for test in claimed if test["kind"] != "all"]
    for rank, failures in enumerate(_weak_spots(audit, claimed)):
        lesser = Weight.SEGMENT if failures[0]["kind"] == "segment" else Weight.WEAK_SPOT
        yield _weak_spot(audit, failures, lesser if rank else Weight.WEAKEST_SPOT)
    if groups and all(test["verdict"] != "fails" for test in groups):
        yield _no_weak_spot(audit, groups)
    if recalibrated := [test for test in tests if audit.is_recalibrated(test["regime"])]:
        yield _recalibrated(audit, recalibrated)


def direction(test: Row, homes: str) -> str:
    """Which way a failing group's misses go."""
    above, below = test["above_rate"], test["below_rate"]
    shares = f"{percent(above)} sold above the interval and {percent(below)} below it"
    if max(above, below) < _LOPSIDED * min(above, below):
        return f"The misses go both ways: {shares}."
    return f"Most misses are {homes} valued too {'low' if above > below else 'high'}: {shares}."


def _overall(audit: Audited, test: Row) -> Point:
    outcome = {"fails": "is broken", "holds": "is kept", "unclear": "is not shown to hold"}
    detail = (
        f"Of {counted(test['n_sales'], 'sale')}, {percent(test['estimate'])} sold inside their "
        f"interval. The true share is likely between {percent(test['ci_low'])} and "
        f"{percent(test['ci_high'])}."
    )
    if test["verdict"] == "fails":
        detail += f" {direction(test, audit.homes)}"
    elif audit.found(statistic="unbounded", regime=test["regime"], verdict="fails"):
        detail = f"{percent(test['estimate'])} are covered, but unbounded intervals prove nothing."
    heading = f"The {audit.promise} promise {outcome[test['verdict']]} {WHERE[test['regime']]}."
    step = f"Do not rely on these intervals as {audit.promise} intervals. "
    if audit.is_supplied:
        step += "Ask the supplier to explain the gap, and to recalibrate or withdraw its ranges."
    elif test["regime"] == "area":
        step += "Above all, do not use the model in areas where it has seen no sales."
    else:
        step += "Recalibrate on recent sales, and test again with `--regime forward`."
    return Point(Weight.WHOLE, test["verdict"], heading, detail, step)


def _weak_spots(audit: Audited, tests: list[Row]) -> list[list[Row]]:
    """The failing groups of each dimension, the dimension with the most excess misses first."""
    broken = {t["regime"]: t for t in tests if t["kind"] == "all" and t["verdict"] == "fails"}
    by_dimension: dict[tuple[str, str], list[Row]] = {}
    for test in tests:
        if test["verdict"] != "fails" or test["kind"] == "all":
            continue
        # Where the whole fails, a group is news only if it is worse still.
        if test["regime"] in broken and test["ci_high"] >= broken[test["regime"]]["ci_low"]:
            continue
        if test["kind"] != "segment" or not _repeats_other_groups(audit, test):
            by_dimension.setdefault((test["kind"], test["dimension"]), []).append(test)
    return sorted(
        by_dimension.values(),
        key=lambda failures: (
            failures[0]["kind"] == "segment",
            -max(_excess_misses(audit, test) for test in failures),
        ),
    )


def _excess_misses(audit: Audited, test: Row) -> float:
    return float(test["n_sales"] * (audit.level - test["estimate"]))


def _repeats_other_groups(audit: Audited, segment: Row) -> bool:
    failing = audit.found(topic="coverage", verdict="fails", regime=segment["regime"])
    named = [test["subgroup_no"] for test in failing if test["kind"] not in ("all", "segment")]
    members = f"select sale_no from subgroup_members where run_id = {audit.run_id} and subgroup_no"
    n_shared = named and audit.reader.value(
        f"select count(*) from ({members} = {segment['subgroup_no']}) "
        f"semi join ({members} in ({', '.join(map(str, named))})) using (sale_no)"
    )
    return bool(n_shared and n_shared > _SAME_SPOT_SHARE * segment["n_sales"])


def _weak_spot(audit: Audited, failures: list[Row], weight: Weight) -> Point:
    failures = sorted(
        failures, key=lambda t: (t["regime"] != audit.lead_regime, -_excess_misses(audit, t))
    )
    worst = failures[0]
    who, which = _described(audit, worst)
    how = "badly covered" if worst["estimate"] < audit.level - _BADLY_SHORT else "under-covered"
    where = "" if worst["regime"] == audit.lead_regime else f" {WHERE[worst['regime']]}"
    detail = (
        f"Of {counted(worst['n_sales'], 'sale')} {which}, only {percent(worst['estimate'])} sold "
        f"inside their interval, not {audit.promise}. {direction(worst, audit.homes)}"
    )
    others = [
        f"{_short_name(test)} ({percent(test['estimate'])})"
        for test in failures[1:]
        if test["regime"] == worst["regime"]
    ]
    if others:
        detail += f" Also failing: {listed(others, _MOST_NAMED)}."
    step = (
        f"Do not rely on the intervals for the groups that fail: have those {audit.homes} valued "
        f"another way. {_remedy(audit, worst)}"
    )
    return Point(weight, "fails", f"{who} are {how}{where}.", detail, step)


def _described(audit: Audited, test: Row) -> tuple[str, str]:
    """A group as the subject of a heading, and as what follows `sales`."""
    homes, name = audit.homes, test["subgroup"]
    if test["kind"] == "value_band":
        edges = _edges(test)
        who = f"{capital(homes)} valued {edges}"
        if edges.startswith("up to"):
            who = f"The lowest-valued {homes}"
        elif " to " not in edges:
            who = f"The most highly valued {homes}"
        return who, f"valued {edges}"
    dimension = "stated FSD" if test["kind"] == "stated_fsd" else test["dimension"]
    if test["kind"] == "joined":
        return f"{capital(homes)} in areas where {dimension} is {name}", "in those areas"
    if test["kind"] == "period":
        return f"{capital(homes)} sold in {name}", "in that period"
    if test["kind"] == "segment":
        return f"{capital(homes)} with {name}", "of this kind"
    return f"{capital(homes)} whose {dimension} is {name}", "in this group"


def _edges(band: Row) -> str:
    """`over 281,900`, from `10 (over 281,900)`."""
    return str(band["subgroup"].partition("(")[2].removesuffix(")"))


def _short_name(test: Row) -> str:
    return f"those valued {_edges(test)}" if test["kind"] == "value_band" else str(test["subgroup"])


def _remedy(audit: Audited, test: Row) -> str:
    if audit.is_supplied:
        return "Ask the supplier to explain the gap, and to widen or withdraw those ranges."
    if audit.run["method"] != "adaptive":
        return (
            "Then repeat the run with `--model ensemble --method adaptive`, whose intervals "
            "follow each property's own uncertainty."
        )
    if test["kind"] in ("column", "value_band") and not audit.settings["calibrate_by"]:
        return "Then repeat the run with `--calibrate-by` on the grouping that fails."
    return "Then look at the worst misses for what the model's features leave out."


def _no_weak_spot(audit: Audited, groups: list[Row]) -> Point:
    counts = Counter(test["verdict"] for test in groups)
    weakest = min(groups, key=lambda test: (test["estimate"] >= audit.level, test["ci_high"]))
    detail = (
        f"The promise is shown to hold in {counts['holds']:,} of {counted(len(groups), 'test')} on "
        f"groups of sales{', and the rest leave it open' * bool(counts['unclear'])}."
    )
    if weakest["estimate"] < audit.level:
        detail += (
            f" The weakest is {subgroup_name(weakest)} ({REGIME_NAMES[weakest['regime']]}), with "
            f"{percent(weakest['estimate'])} of {counted(weakest['n_sales'], 'sale')} covered."
        )
    if counts["unclear"]:
        return Point(Weight.WEAKEST_SPOT, "unclear", "No group is shown to fall short.", detail)
    return Point(Weight.WEAKEST_SPOT, "holds", "The promise holds in every group tested.", detail)


def _recalibrated(audit: Audited, tests: list[Row]) -> Point:
    wholes = {test["regime"]: test for test in audit.found(topic="coverage", kind="all")}
    ours = next(wholes[regime] for regime in audit.splits if audit.is_recalibrated(regime))
    theirs = wholes.get("supplied")
    detail = (
        f"Intervals calibrated on these sales to cover {audit.promise} have a mean width of "
        f"{amount(ours['mean_width'])}"
        + (f", against {amount(theirs['mean_width'])} as supplied." if theirs else ".")
    )
    verdicts = {test["verdict"] for test in tests}
    if "fails" not in verdicts:
        heading = "Intervals calibrated by this audit fail no test of coverage."
        return Point(Weight.CONTEXT, max(verdicts), heading, detail)
    worst = min((t for t in tests if t["verdict"] == "fails"), key=lambda test: test["ci_high"])
    detail += (
        f" They cover only {percent(worst['estimate'])} of {subgroup_name(worst)} "
        f"({REGIME_NAMES[worst['regime']]})."
    )
    heading = "Even intervals calibrated by this audit fall short in places."
    step = "The valuations are less reliable for some groups than for others: review those groups."
    return Point(Weight.CONTEXT, "fails", heading, detail, step)
