"""What the ratio study comes to: the level, uniformity and equity of the valuations."""

from collections.abc import Iterator

from avmledger.ledger.reader import Row
from avmledger.report.audited import Audited
from avmledger.report.formats import capital
from avmledger.report.sentences import assessment_hint, finding_text, subgroup_name
from avmledger.report.summary.point import Point, Weight
from avmledger.wording import counted, listed, percent

_EQUITY_STATISTICS = ("prd", "prb", "mki", "vei")
_REVIEW = "Have the valuations reviewed before they are used again."


def ratio_points(audit: Audited) -> Iterator[Point]:
    whole = {
        finding["statistic"]: finding
        for finding in audit.found(topic="ratio", kind="all")
        if finding["estimate"] is not None
    }
    if "median_ratio" in whole:
        yield _level(audit, whole["median_ratio"])
    if "cod" in whole:
        yield _uniformity(audit, whole["cod"])
    if equity := [whole[name] for name in _EQUITY_STATISTICS if name in whole]:
        yield _equity(audit, equity)
    failing = {name for name, finding in whole.items() if finding["verdict"] == "fails"}
    groups = [f for f in audit.found(topic="ratio", verdict="fails") if f["kind"] != "all"]
    if news := [failure for failure in groups if not _follows_from(failure, failing)]:
        yield _groups(news)


def _follows_from(failure: Row, failing: set[str]) -> bool:
    """Whether a group's failure only repeats one of the whole."""
    if failure["statistic"] == "cod":
        return "cod" in failing
    return failure["kind"] == "value_band" and not failing.isdisjoint(_EQUITY_STATISTICS)


def _level(audit: Audited, median: Row) -> Point:
    is_low = median["estimate"] < audit.settings["profile"]["target"]
    heading = {
        "fails": f"Valuations are too {'low' if is_low else 'high'} overall.",
        "holds": "Valuations are at the right level overall.",
        "unclear": "The overall level of the valuations is not settled.",
    }[median["verdict"]]
    detail = (
        f"Among {counted(median['n_sales'], 'sale')}, the typical valuation is "
        f"{percent(median['estimate'])} of the price ({finding_text(median)})."
    )
    step = _REVIEW
    if audit.is_supplied and assessment_hint(median["estimate"], audit.run):
        step = (
            "Check whether the values are a legal fraction of market value. If they are, repeat "
            "the run with `--assessment-level`; if not, have them reviewed."
        )
        return Point(Weight.WHOLE, median["verdict"], heading, detail, step)
    return Point(Weight.LEVEL, median["verdict"], heading, detail, step)


def _uniformity(audit: Audited, cod: Row) -> Point:
    low, high = audit.settings["profile"]["cod"]
    heading = {
        "fails": "Valuations scatter too widely around prices.",
        "holds": "Valuations are acceptably uniform.",
        "unclear": "The uniformity of the valuations is not settled.",
    }[cod["verdict"]]
    detail = (
        f"On average, a sale's ratio of valuation to price lies {cod['estimate']:.1f}% from the "
        f"typical one (the COD). The accepted range is {low:g} to {high:g}."
    )
    if cod["estimate"] < low:
        detail += " So little scatter means sales chasing, or a very accurate model."
    return Point(Weight.UNIFORMITY, cod["verdict"], heading, detail, _REVIEW)


def _equity(audit: Audited, measures: list[Row]) -> Point:
    homes = audit.homes
    verdict = next(
        each
        for each in ("fails", "unclear", "holds")
        if any(m["verdict"] == each for m in measures)
    )
    deciding = [measure for measure in measures if measure["verdict"] == verdict]
    figures = listed(map(finding_text, deciding))
    share = f"{len(deciding)} of {len(measures)} measures of equity across values"
    if verdict == "holds":
        heading = f"Cheap and expensive {homes} are valued alike."
        return Point(Weight.EQUITY, verdict, heading, f"Within the accepted range: {figures}.")
    if verdict == "unclear":
        heading = f"It is not settled whether cheap and expensive {homes} are valued alike."
        return Point(Weight.EQUITY, verdict, heading, f"Undecided on {share}: {figures}.")
    leanings = set(map(_is_regressive, deciding))
    heading = f"Cheap and expensive {homes} are not valued alike."
    if len(leanings) == 1:
        how = "higher" if True in leanings else "lower"
        heading = f"Cheaper {homes} are valued {how}, for their price, than expensive ones."
    detail = f"{capital(share)} {'is' if len(deciding) == 1 else 'are'} out of range: {figures}."
    return Point(Weight.EQUITY, verdict, heading, detail, _REVIEW)


def _is_regressive(measure: Row) -> bool:
    estimate: float = measure["estimate"]
    if measure["statistic"] == "prd":
        return estimate > 1
    return estimate < (1 if measure["statistic"] == "mki" else 0)


def _groups(failures: list[Row]) -> Point:
    largest = sorted(failures, key=lambda failure: -failure["n_sales"])
    named = listed((f"{subgroup_name(f)} ({finding_text(f)})" for f in largest), 3)
    return Point(
        Weight.RATIO_GROUPS,
        "fails",
        "Valuations are out of line in some groups.",
        f"The level or the scatter is outside its accepted range for {named}.",
        "Have the valuations of the failing groups reviewed before they are used again.",
    )
