"""Failures of the intervals themselves, of timing, and of intervals in use."""

from collections.abc import Iterator

from avmledger.report.audited import Audited
from avmledger.report.formats import capital
from avmledger.report.sentences import finding_text, subgroup_name
from avmledger.report.summary.point import Point, Weight

_FAULTS = {
    "unbounded": (
        Weight.VOID,
        "Some intervals are unbounded, and so say nothing.",
        "Audit more sales, promise a lower `--level`, or calibrate on larger groups.",
    ),
    "negative_bounds": (
        Weight.BOUNDS,
        "Some intervals allow impossible prices.",
        "Use intervals that scale with value and stay positive, such as those of `--method log`.",
    ),
    "too_wide": (
        Weight.BOUNDS,
        "Most intervals are too wide to be useful.",
        "Improve the valuations: intervals this wide cannot support a decision.",
    ),
    "unusable_ranges": (
        Weight.BOUNDS,
        "Some valuations come without a usable range.",
        "Ask the supplier for the missing and crossed ranges, and audit the full file.",
    ),
    "valued_after_sale": (
        Weight.VOID,
        "Some valuations were set after the sale, which flatters the figures here.",
        "Get the valuations as they stood before each sale, and audit those.",
    ),
    "alarm": (
        Weight.VOID,
        "The monitor has raised an alarm on intervals in use.",
        "See `avmledger monitor`, and renew the intervals with `avmledger value --recalibrate`.",
    ),
    "run_age_months": (
        Weight.WEAK_SPOT,
        "Intervals are being issued from an old run.",
        "Audit recent sales, and issue intervals from that run.",
    ),
}


def fault_points(audit: Audited) -> Iterator[Point]:
    for statistic, (weight, heading, step) in _FAULTS.items():
        failures = audit.found(statistic=statistic, verdict="fails")
        # Unbounded intervals are too wide as well, which is not news.
        if not failures or (statistic == "too_wide" and _is_mostly_unbounded(audit)):
            continue
        first = min(failures, key=lambda failure: failure["regime"] != audit.lead_regime)
        where = audit.regime_name(first["regime"])
        if first["kind"] != "all":
            where = subgroup_name(first)
        is_aside = audit.is_recalibrated(first["regime"])
        detail = f"{capital(finding_text(first))} ({where})."
        if is_aside:
            detail += " These are the audit's own intervals, not the supplier's."
        yield Point(Weight.CONTEXT if is_aside else weight, "fails", heading, detail, step)


def _is_mostly_unbounded(audit: Audited) -> bool:
    return any(finding["estimate"] > 0.5 for finding in audit.found(statistic="unbounded"))
