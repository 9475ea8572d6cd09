"""A run and its findings in plain words, for the terminal and the report alike."""

from collections.abc import Mapping
from typing import Any

from avmledger.wording import NOTHING, counted, listed, percent, promised

Row = Mapping[str, Any]

REGIME_NAMES = {
    "supplied": "as supplied",
    "unadjusted": "before time adjustment",
    "random": "random splits",
    "date": "latest sales",
    "forward": "forward in time",
    "area": "unseen areas",
    "live": "issued intervals",
}
STATISTIC_NAMES = {
    "median_ratio": "median ratio",
    "mean_ratio": "mean ratio",
    "weighted_mean_ratio": "weighted mean ratio",
    "cod": "COD",
    "prd": "PRD",
    "prb": "PRB",
    "mki": "MKI",
    "vei": "VEI",
    "near_median": "within 2% of the median",
}
_SHARES = {
    "negative_bounds": "of intervals start below zero",
    "unbounded": "of intervals are unbounded, for want of calibration sales",
    "too_wide": "of intervals are too wide to be useful",
    "unusable_ranges": "of valued sales have a missing or crossed range",
    "valued_after_sale": "of valuations are dated after their sale",
}


def run_title(run: Row) -> str:
    """`ols with absolute intervals at 90%`."""
    valuation = run["settings"]["valuation"]
    source = f"supplied '{valuation[0]}'" if valuation else run["model"]
    by = run["settings"]["calibrate_by"]
    intervals = f"{run['method']} intervals{f' by {by}' if by else ''}"
    return f"{source} with {intervals} at {promised(run['level'])}"


def subgroup_name(row: Row) -> str:
    if row.get("kind", "all") == "all":
        return "all sales"
    if row["kind"] == "segment":
        return str(row["subgroup"])
    dimension = {"value_band": "value band", "stated_fsd": "stated FSD"}.get(row["kind"])
    return f"{dimension or row['dimension']} {row['subgroup']}"


def ratio_figure(statistic: str, value: float | None) -> str:
    if value is None:
        return NOTHING
    if statistic == "near_median":
        return percent(value)
    return f"{value:.1f}" if statistic in ("cod", "vei") else f"{value:.3f}"


def finding_text(finding: Row) -> str:
    """What was measured, without saying where or with what verdict."""
    statistic, estimate = finding["statistic"], finding["estimate"]
    if statistic == "coverage":
        return f"{percent(estimate)} covered"
    if statistic in STATISTIC_NAMES:
        return f"{STATISTIC_NAMES[statistic]} {ratio_figure(statistic, estimate)}"
    if statistic == "valued_after_sale" and estimate is None:
        return "not shown to be blind: valuations or sales lack dates"
    if statistic == "alarm":
        if estimate is None:
            return "no sale has settled an interval of the current calibration yet"
        return f"{percent(estimate)} of settled sales covered"
    if statistic == "earlier_alarm":
        return f"intervals from before a recalibration raised an alarm, {percent(estimate)} covered"
    if statistic == "run_age_months":
        return f"intervals were issued {estimate:.0f} months after the run's latest sale"
    if statistic == "months_apart":
        if estimate is None:
            return "market movement not checked: valuations or sales lack dates"
        return f"a tenth of the sales lie {estimate:.0f} months or more from their valuation"
    return f"{percent(estimate)} {_SHARES[statistic]}"


def reconciliation(dataset: Row) -> list[str]:
    """Where every data row of the file went."""
    n_sales, n_excluded = dataset["n_sales"], dataset["n_excluded"]
    reasons = ", ".join(f"{row['n_rows']:,} {row['reason']}" for row in dataset["exclusions"])
    left_out = f"{n_excluded:,} excluded ({reasons})" if n_excluded else "none excluded"
    lines = [f"{counted(n_sales + n_excluded, 'row')} read: {n_sales:,} used, {left_out}."]
    if dataset["n_lookalikes"]:
        lines.append(
            f"Kept {counted(dataset['n_lookalikes'], 'row')} that may repeat another sale: "
            "--id with --date, or --sale-key, would tell."
        )
    strays = [f"{c['n_stray']:,} in {c['name']}" for c in dataset["columns"] if _has_strays(c)]
    if strays:
        lines.append(f"Unreadable cells count as missing: {listed(strays)}.")
    if not dataset["options"]["reading"]["where"]:
        lines.append("No filter for non-market sales was given (--where).")
    return lines


def assessment_hint(median_ratio: float | None, run: Row) -> str | None:
    if median_ratio is None or run["settings"]["assessment_level"] or 0.75 < median_ratio < 1.33:
        return None
    return (
        f"The median ratio is {median_ratio:.3g}, far from 1. If the values are a legal fraction "
        "of market value, give that fraction with --assessment-level."
    )


def _has_strays(column: Row) -> bool:
    return bool(column["n_stray"]) and column["used_as"] != "left out"
