"""What `run` prints."""

from collections.abc import Mapping, Sequence
from typing import Any

from avmledger.cli.text import say, table
from avmledger.report import sentences
from avmledger.report.sentences import REGIME_NAMES, STATISTIC_NAMES, ratio_figure
from avmledger.wording import NOTHING, amount, counted, listed, percent, promised

Row = Mapping[str, Any]


def print_runs(summaries: Sequence[Row]) -> None:
    print_dataset(summaries[0]["dataset"])
    for summary in summaries:
        say()
        _print_run(summary)
    newest = max(summaries, key=lambda summary: summary["entry_no"])
    say("", f"Checkpoint: {newest['checkpoint']}")


def print_dry_run(planned: Row) -> None:
    dataset = planned["dataset"]
    print_dataset(dataset)
    say(f"Prices run from {amount(planned['price_min'])} to {amount(planned['price_max'])}.")
    if planned["first_sold_on"]:
        say(f"Sales run from {planned['first_sold_on']} to {planned['last_sold_on']}.")
    rows = [
        (c["name"], c["used_as"], c["kind"], f"{c['n_missing']:,}", f"{c['n_stray']:,}", c["note"])
        for c in dataset["columns"]
    ]
    print("\n" + table(("column", "use", "kind", "missing", "unreadable", ""), rows) + "\n")
    groups = ["value_band", *(f"{name} ({size:,})" for name, size in planned["groups"].items())]
    say(
        f"Groups: {listed(groups)}.",
        f"{counted(planned['n_runs'], 'run')} of {counted(planned['n_splits'], 'split')} would be "
        "recorded, with every column that is not left out. Nothing was recorded.",
    )


def print_dataset(dataset: Row) -> None:
    first, *others = sentences.reconciliation(dataset)
    say(f"{dataset['name']}: {first}", *others)
    if features := dataset["options"]["features"]:
        say(f"Features: {listed(features, most=100)}.")
        left_out = [
            f"{column['name']} ({column['note']})"
            for column in dataset["columns"]
            if column["used_as"] == "left out" and column["note"] not in ("ignored", "not named")
        ]
        if left_out:
            say(f"Left out: {listed(left_out)}.")


def _print_run(run: Row) -> None:
    state = "" if run["is_new"] else " is already recorded, so nothing was added"
    say(f"Run {run['run_id']}{state}: {sentences.run_title(run)}.", "")
    if run["model"] == "supplied":
        _print_supplied(run)
    _print_regimes(run)
    if run["worst_subgroups"]:
        rows = [
            (
                sentences.subgroup_name(row),
                _regime_name(run, row["regime"]),
                f"{row['n_sales']:,}",
                percent(row["coverage"]),
                row["verdict"],
            )
            for row in run["worst_subgroups"]
        ]
        print("\n" + table(("Worst subgroups", "tested on", "sales", "coverage", "verdict"), rows))
    counts = run["coverage_verdicts"]
    say(
        "",
        f"Coverage tests: {counts.get('fails', 0):,} fail, {counts.get('holds', 0):,} hold, "
        f"{counts.get('unclear', 0):,} unclear.",
    )
    for finding in run["bound_findings"]:
        if finding["verdict"] == "fails" or finding["statistic"] != "negative_bounds":
            where = _regime_name(run, finding["regime"])
            say(f"{sentences.finding_text(finding)} ({where}): {finding['verdict']}.")


def _regime_name(run: Row, regime: str) -> str:
    is_ours = run["model"] == "supplied" and regime not in ("supplied", "unadjusted")
    return "recalibrated, " * is_ours + REGIME_NAMES[regime]


def _print_regimes(run: Row) -> None:
    verdicts = {test["regime"]: test["verdict"] for test in run["overall_coverage"]}
    rows = []
    for regime, metrics in run["metrics"].items():
        means = {name: found["mean"] for name, found in metrics.items() if name != "n_splits"}
        n_splits = f" ({metrics['n_splits']})" if metrics["n_splits"] > 1 else ""
        name = _regime_name(run, regime) + n_splits
        figures = [amount(means.get(metric)) for metric in ("mean_width", "mae", "rmse")]
        rows.append((name, percent(means.get("coverage"), 2), *figures, verdicts.get(regime, "")))
    header = (
        f"Promised {promised(run['level'])}",
        "coverage",
        "mean width",
        "MAE",
        "RMSE",
        "overall",
    )
    print(table(header, rows))
    if "random" in run["metrics"]:
        say("  The method guarantees overall coverage on random splits: look to the subgroups.")
    if run["settings"]["ties_at_cuts"]:
        say("  Sales of one date straddle a cut in the date split: a stress check, not a forecast.")


def _print_supplied(run: Row) -> None:
    metrics = {k: v["mean"] for k, v in run["metrics"]["supplied"].items() if k != "n_splits"}
    say(
        f"Hit rate {percent(metrics['hit_rate'])}; mean error {metrics['mean_error']:+.1%}, median "
        f"{metrics['median_error']:+.1%}; MdAPE {percent(metrics['mdape'])}; PPE10 "
        f"{percent(metrics['ppe10'])}; PPE20 {percent(metrics['ppe20'])}; right tail "
        f"{percent(metrics['right_tail'])}."
    )
    has_ranges = "coverage" in metrics
    faults = [
        f"{n_sales:,} {state}"
        for state, n_sales in run["claims"].items()
        if state == "not valued" or (has_ranges and state != "range")
    ]
    if faults:
        say(f"Sales that could not be judged in full: {listed(faults)}.")
    for finding in run["timing_findings"]:
        if finding["verdict"] != "holds":
            text = sentences.finding_text(finding)
            say(f"{text[0].upper()}{text[1:]}: {finding['verdict']}.")
    _print_ratio_study(run)
    if run["fsd_buckets"]:
        rows = [
            (
                b["subgroup"],
                f"{b['n_sales']:,}",
                *(percent(b[k]) for k in ("stated_fsd", "realised_fsd", "coverage")),
            )
            for b in run["fsd_buckets"]
        ]
        basis = run["settings"]["fsd_basis"] or "value"
        print(
            table((f"FSD (basis: {basis})", "sales", "stated", "realised", "coverage"), rows) + "\n"
        )


def _print_ratio_study(run: Row) -> None:
    study = {row["statistic"]: row for row in run["ratio_study"]}
    extras = ["trimmed", "unadjusted"] if "unadjusted" in run["metrics"] else ["trimmed"]
    rows = []
    for statistic in ("median_ratio", "cod", "prd", "prb", "mki", "vei"):
        row = study[statistic]
        names = ("value", "ci_low", "ci_high", *(f"{extra}_value" for extra in extras))
        value, low, high, *others = (ratio_figure(statistic, row[name]) for name in names)
        interval = NOTHING if NOTHING in (low, high) else f"{low} to {high}"
        rows.append((STATISTIC_NAMES[statistic], value, interval, *others, row["verdict"]))
    confidence = promised(run["settings"]["profile"]["confidence"])
    print(
        "\n" + table(("Ratio study", "value", f"{confidence} interval", *extras, "verdict"), rows)
    )
    notes = [
        f"  {STATISTIC_NAMES[statistic]}: {study[statistic]['note']}."
        for statistic in ("cod", "near_median")
        if study[statistic]["note"]
    ]
    hint = sentences.assessment_hint(study["median_ratio"]["value"], run)
    say(*notes, *filter(None, [hint]), "")
