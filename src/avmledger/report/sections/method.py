"""How the audit was done, what it cannot show, and what it did not check."""

from collections.abc import Iterator

from avmledger.report.audited import AS_GIVEN, Audited
from avmledger.report.blocks import Column, Figure, Section
from avmledger.report.columns import tested_on
from avmledger.report.formats import capital, count
from avmledger.report.sections.fairness import has_joined_groups
from avmledger.report.sections.intervals import level_regimes
from avmledger.report.sections.places import coordinates
from avmledger.report.sentences import REGIME_NAMES
from avmledger.wording import percent, promised

_METHODS = {
    "absolute": "Every interval is the valuation plus or minus one amount",
    "log": "Every interval is the valuation multiplied and divided by one factor",
    "normalized": "Each interval is scaled by the error expected for its property",
    "cqr": "Each interval starts from a predicted range of prices, and is widened or narrowed",
    "cv-plus": "Each interval pools the errors of models fitted in cross-validation",
    "adaptive": "Each interval follows its own property's uncertainty and value",
}
_REGIMES = {
    "supplied": "Every valued sale tests the figures as they were given. Nothing is fitted.",
    "unadjusted": "The same, against prices that are not moved to the date of valuation.",
    "random": "The sales are shuffled and cut. A property's sales stay together.",
    "date": "The sales are cut in order of date, and the latest are tested.",
    "forward": "Each period is tested in turn, with only strictly earlier sales known.",
    "area": "Whole areas are held out in turn, and tested.",
}


def method_section(audit: Audited) -> Section:
    run, profile = audit.run, audit.settings["profile"]
    points = [
        ("Recalibrated intervals." if audit.has_ranges else "Intervals.", _intervals(audit)),
        *((f"{capital(REGIME_NAMES[regime])}.", _REGIMES[regime]) for regime in audit.splits),
        (
            "Verdicts on coverage.",
            f"A group fails when it is covered less than {promised(1 - run['fails_above'])} of the "
            "time and chance cannot explain its shortfall. Misses are tested against their exact "
            "law, with Holm's correction, which limits the chance of any false alarm among them "
            f"to {promised(profile['false_alarm_rate'])}. A group holds when its likely range "
            f"starts at {promised(1 - run['holds_up_to'])} or more. Otherwise it is unclear.",
        ),
        (
            "Likely range.",
            "Each end is a one-sided 95% bound on the group's coverage, not corrected for the "
            "number of tests. Unbounded intervals count against its lower end.",
        ),
        (
            f"{audit.promise} is not one property's chance.",
            "It is a share of many sales. A particular property may be far less certain.",
        ),
        (
            "The future may differ.",
            "The promise rests on new sales resembling these. A moving market breaks that, and "
            f"{audit.homes} that sold may differ from those that did not.",
        ),
        (
            "Checks on groups cannot establish fairness.",
            "They find shortfalls only in the groups examined, and only with enough sales.",
        ),
    ]
    return Section("Method and limits", [_splits(audit)], points=points)


def _intervals(audit: Audited) -> str:
    method, group = audit.run["method"], audit.settings["calibrate_by"]
    if method == "cv-plus":
        floor = percent(max(0, 2 * audit.level - 1), 0)
        return f"{_METHODS[method]}. It aims at {audit.promise}, but guarantees only {floor}."
    return (
        f"{_METHODS[method]}. The size is set so that {audit.promise} of the calibration sales"
        f"{f' in each group of {group}' if group else ''} would be covered, with an allowance for "
        "their number (split conformal prediction). With too few, the interval is unbounded."
    )


def _splits(audit: Audited) -> Figure | None:
    if all(regime in AS_GIVEN for regime in audit.splits):
        return None
    query = audit.ask(f"""
        select regime, count(*) as n_splits, round(avg(n_train))::integer as n_train,
            round(avg(n_calibration))::integer as n_calibration,
            round(avg(n_test))::integer as n_test
        from splits
        where run_id = {audit.run_id} and regime <> 'live'
        group by regime
        order by min(split_no)
    """)
    return Figure(
        "How the sales were split",
        "Training sales fit the model, calibration sales size the intervals, and test sales judge "
        "them. These are the mean numbers in a split.",
        query,
        [
            tested_on(audit),
            Column("Splits", "n_splits", count),
            Column("Training", "n_train", count),
            Column("Calibration", "n_calibration", count),
            Column("Test", "n_test", count),
        ],
    )


def not_run_section(audit: Audited) -> Section:
    intro = "This report says nothing about these, for or against."
    return Section("Checks that were not run", paragraphs=[intro], points=list(_not_run(audit)))


def _not_run(audit: Audited) -> Iterator[tuple[str, str]]:
    kinds = {finding["kind"] for finding in audit.findings.rows}
    if audit.is_valuation_alone:
        yield "Claimed ranges.", "None were supplied (`--lower` and `--upper`, or `--fsd`)."
    if audit.is_supplied and not audit.settings["valued_on"]:
        yield "Blindness.", "The valuations have no dates (`--valued-on`)."
    if not audit.dataset["options"]["reading"]["date"]:
        yield "Every test over time.", "The sales have no dates (`--date`)."
    elif "forward" not in audit.splits:
        yield "Strictly later sales.", "The run did not ask for `--regime forward`."
    if "area" not in audit.splits:
        yield "Unseen areas.", "The run held no areas out (`--area COLUMN --regime area`)."
    if not kinds & {"column", "joined"}:
        yield "Named groups, such as districts.", "The run named none (`--group COLUMN`)."
    if not has_joined_groups(audit):
        yield "Fair lending.", "No joined area attribute was a group (`--join`, `--on`, `--group`)."
    if not audit.has_issued:
        yield "Intervals in use.", "None have been issued from this run (`avmledger value`)."
    if coordinates(audit) is None:
        yield "Map of misses.", "The run stored no columns named latitude and longitude."
    if audit.has_ranges and not audit.settings["fsd"]:
        yield "The supplier's ranges at other levels.", "That needs a stated FSD (`--fsd`)."
    elif not level_regimes(audit):
        yield "Coverage at other levels.", "This method keeps no scores that would give it."
