"""What `value`, `settle` and `monitor` print."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from avmledger.cli.session import command_line
from avmledger.cli.text import say, table
from avmledger.report.sentences import finding_text, subgroup_name
from avmledger.wording import NOTHING, amount, counted, listed, percent, promised

Row = Mapping[str, Any]

MOST_SHOWN = 15


def print_valued(valued: Row, first_rows: Iterable[Sequence[Any]], output: Path | None) -> None:
    if n_sales := valued["n_recalibrated_on"]:
        say(
            f"Recalibrated run {valued['run_id']} on {counted(n_sales, 'settled sale')}. "
            "The alarm starts again from zero, for intervals issued from now on."
        )
    if "n_valued" in valued:
        _print_intervals(valued, first_rows, output)
    for finding in valued["findings"]:
        alarm = f"alarm for {subgroup_name(finding)}, " * (finding["statistic"] == "alarm")
        say(f"Finding: {alarm}{finding_text(finding)}.")
    say(f"Checkpoint: {valued['checkpoint']}")


def print_settled(settled: Row, ledger: Path | None) -> None:
    n_known = settled["n_sales"] - settled["n_new"] - settled["n_corrected"]
    say(
        f"{counted(settled['n_sales'], 'sale')}: {settled['n_new']:,} new, "
        f"{settled['n_corrected']:,} corrected, {n_known:,} already recorded."
    )
    _print_reading(settled)
    if n_scored := settled["n_scored"]:
        n_bounded = n_scored - settled["n_unbounded"]
        parts = [f"{n_scored:,} scored"]
        parts += [f"{settled['n_unbounded']:,} of them unbounded"] * (n_bounded < n_scored)
        parts += [f"{percent(settled['n_covered'] / n_bounded)} covered"] if n_bounded else []
        say(f"Run {settled['run_id']}: {', '.join(parts)}.", _sealed_text(settled))
    for other in settled["other_runs"]:
        say(f"Run {other['run_id']}: {other['n_scored']:,} scored.")
    if n_future := settled["n_dated_in_future"]:
        say(f"Dated after today: {counted(n_future, 'sale')}. Check the file's dates.")
    if unscored := settled["not_scored"]:
        say(f"Not scored: {_tally(Counter(sale['outcome'] for sale in unscored))}.")
        rows = [
            (
                *(sale[name] for name in ("source_row", "property_id", "sold_on")),
                amount(sale["price"]),
                sale["outcome"],
                sale["valued_on"] or NOTHING,
            )
            for sale in unscored[:MOST_SHOWN]
        ]
        print(table(("row", "property", "sold", "price", "why", "interval dated"), rows))
        if len(unscored) > MOST_SHOWN:
            query = f"from settlements where entry_no = {settled['entry_no']} and covered is null"
            say("For all of them:", f"  {command_line(ledger, 'sql', query)}")
    say(f"Checkpoint: {settled['checkpoint']}")


def print_monitor(found: Row, show_all: bool, ledger: Path | None) -> None:
    say(
        f"Run {found['run_id']}, promising {promised(found['level'])}: "
        f"{counted(found['n_issued'], 'interval')} issued, {found['n_scored']:,} scored by a sale"
        + ("." if found["coverage"] is None else f", {percent(found['coverage'])} covered.")
    )
    if found["n_scored"]:
        say(_sealed_text(found))
    if found["n_unbounded"]:
        say(f"{found['n_unbounded']:,} were unbounded and could not miss, so they are left out.")
    if found["not_scored"]:
        say(f"Sales not scored: {_tally(found['not_scored'])}.")
    if found["months"]:
        rows = [(f"{row['month']:%Y-%m}", *_figures(row)) for row in found["months"]]
        print("\n" + table(("month", "sales", "covered", "above", "below"), rows))
        _print_subgroups(found, show_all)
    say()
    _print_alarms(found, ledger)
    for finding in found["findings"]:
        if finding["statistic"] != "alarm" and finding["verdict"] == "fails":
            say(f"Finding: {finding_text(finding)}.")


def _print_intervals(valued: Row, first_rows: Iterable[Sequence[Any]], output: Path | None) -> None:
    n_valued = valued["n_valued"]
    say(
        f"Valued {counted(n_valued, 'property', 'properties')} by run {valued['run_id']} "
        f"({valued['model']}, {valued['method']}, {promised(valued['level'])}), calibrated on "
        f"{counted(valued['n_calibration'], 'sale')}: {valued['n_new']:,} sealed, "
        f"{n_valued - valued['n_new']:,} already in the ledger."
    )
    _print_reading(valued)
    if valued["date_held_at"]:
        say(f"The model's date is held at {valued['date_held_at']}: no trend is carried forward.")
    if valued["absent_groups"]:
        say(f"Not in the file, so not monitored for these: {listed(valued['absent_groups'])}.")
    for count, text in (
        ("n_outside_training", "Outside what training saw"),
        ("n_unbounded", "Unbounded, for want of calibration sales in their group"),
        ("n_after_settlement", "Dated before a sale that is already settled and cannot score them"),
    ):
        if valued[count]:
            say(f"{text}: {valued[count]:,}.")
    if output is not None:
        say(f"Intervals: {output.resolve()}")
        return
    rows = [(*row[1:3], *map(amount, row[3:6]), row[6] or "") for row in first_rows]
    header = ("property", "valued on", "valuation", "lower", "upper", "outside training")
    print("\n" + table(header, rows) + "\n")
    if n_valued > len(rows):
        say(f"-o FILE writes these and the other {n_valued - len(rows):,}.")


def _print_reading(result: Row) -> None:
    if result["excluded"]:
        say(f"Rows left out: {_tally(Counter(row['reason'] for row in result['excluded']))}.")
    for condition in result["skipped_conditions"]:
        say(f"This condition of the run does not apply to the file: {condition}")


def _print_subgroups(found: Row, show_all: bool) -> None:
    streams = {stream["subgroup_no"]: stream for stream in found["streams"]}

    def urgency(row: Row) -> tuple[bool, float]:
        stream = streams[row["subgroup_no"]]
        return stream["alarm_on"] is None, -stream["cusum"] / stream["alarm_limit"]

    subgroups = found["subgroups"]
    shown = subgroups if show_all else sorted(subgroups, key=urgency)[:MOST_SHOWN]
    rows = [
        (subgroup_name(row), *_figures(row), *_state(streams[row["subgroup_no"]]))
        for row in sorted(shown, key=lambda row: row["subgroup_no"])
    ]
    header = ("group", "sales", "covered", "above", "below", "cusum", "limit", "alarm")
    print("\n" + table(header, rows))
    if len(shown) < len(subgroups):
        say(f"These are the nearest to an alarm. --all lists all {len(subgroups):,} groups.")


def _print_alarms(found: Row, ledger: Path | None) -> None:
    whole = found["streams"][0]
    if found["calibration_no"]:
        say(
            f"The alarm follows only the intervals issued since recalibration "
            f"{found['calibration_no']}: {whole['n_sales']:,} scored so far. "
            "The coverage above counts every interval."
        )
    if found["earlier_alarms"]:
        say(f"Alarms before that: {_sounded(found['earlier_alarms'])}.")
    cusum, limit, _ = _state(whole)
    say(f"The CUSUM over all sales stands at {cusum}, against a limit of {limit}.")
    if not found["alarm"]:
        say(
            f"No alarm. A sound model raises one within {found['horizon_sales']:,} sales with a "
            f"chance of at most {promised(found['false_alarm_rate'])}."
        )
        return
    say(
        f"ALARM: {_sounded(found['streams'])}.",
        "It stands until the threshold is renewed from settled sales, and then starts from zero:",
        f"  {command_line(ledger, 'value', '--recalibrate', '--run', found['run_id'])}",
        "That changes the width of later intervals, not the valuations. If the model has drifted "
        "or one group keeps missing, audit it again, with --calibrate-by for that group.",
    )


def _sounded(streams: Iterable[Row]) -> str:
    return listed((f"{subgroup_name(s)} on {s['alarm_on']}" for s in streams if s["alarm_on"]), 5)


def _figures(row: Row) -> tuple[str, ...]:
    counts = (f"{row[name]:,}" for name in ("n_above", "n_below"))
    return f"{row['n_sales']:,}", percent(row["coverage"]), *counts


def _state(stream: Row) -> tuple[str, str, str]:
    return f"{stream['cusum']:.1f}", f"{stream['alarm_limit']:.1f}", str(stream["alarm_on"] or "")


def _sealed_text(result: Row) -> str:
    n_sealed, n_scored = int(result["n_sealed_before_sale"]), int(result["n_scored"])
    rest = " The others only bear an earlier date, so are not shown to be blind."
    return f"{n_sealed:,} of those {n_scored:,} intervals were sealed before the day of sale." + (
        rest * (n_sealed < n_scored)
    )


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items())
