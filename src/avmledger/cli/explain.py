"""`avmledger explain`."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from avmledger.cli import options as o
from avmledger.cli.session import command_line, print_json, session
from avmledger.cli.text import say, table
from avmledger.wording import NOTHING, counted, listed, promised

Row = Mapping[str, Any]


@click.command()
@click.argument("property_id", metavar="PROPERTY")
@o.one("--split", "N", "Walk through its interval in this split.", type=int)
@o.run_option
@o.everywhere
def explain(
    property_id: str, split: int | None, run: int | None, ledger: Path | None, json: bool
) -> None:
    """Show one property's history, or one of its intervals.

    With --split, it walks from the features to the verdict.
    PROPERTY is its id, or its sale_no if the run had no --id.
    """
    with session(ledger) as store:
        from avmledger.workflows.query import explain as workflow

        with store.read() as reader:
            story = workflow.explain(reader, property_id, run, split)
        if json:
            print_json(story)
            return
        about = story["run"]
        say(
            f"Property {story['property_id']} in run {about['run_id']} ({about['dataset']}: "
            f"{about['model']}, {about['method']}, {promised(about['level'])})"
        )
        for sale in story["sales"]:
            sold = f" on {sale['sold_on']}" if sale["sold_on"] else ""
            say(
                "",
                f"Sale {sale['sale_no']}, from row {sale['source_row']}: "
                f"sold{sold} for {figure(sale['price'])}.",
            )
            _print_history(sale) if split is None else _print_steps(about, sale)
        for interval in story["valuations"]:
            _print_issued(about, interval)
        if story["settlements"]:
            _print_settlements(story["settlements"])
        tested = [s for sale in story["sales"] for s in sale["splits"] if s["role"] == "test"]
        tested = story["valuations"] or tested
        if split is None and tested:
            first = min(tested, key=lambda row: row["covered"] is not False)["split_no"]
            words = ("explain", story["property_id"], "--run", about["run_id"], "--split", first)
            say("", "For one interval, step by step:", f"  {command_line(ledger, *words)}")


def figure(value: Any) -> str:
    """Enough digits that a reader can redo the sums."""
    if not isinstance(value, float):
        return NOTHING if value is None else str(value)
    if abs(value) < 1 or math.isinf(value):
        return f"{value:.6g}"
    return f"{value:,.{2 if abs(value) >= 10_000 else 4}f}".rstrip("0").rstrip(".")


def print_valuation(terms: Sequence[Row], valuation: float, is_log_scale: bool) -> None:
    if not terms:
        say(f"The valuation is {figure(valuation)}.")
        return
    names = ("term", "value", "train_mean", "train_sd", "coefficient", "contribution")
    print(table(names, [[figure(term[name]) for name in names] for term in terms]))
    total = f"ln {figure(valuation)}" if is_log_scale else figure(valuation)
    say(
        "Each adds coefficient × (value − train_mean) / train_sd, summed over any labels.",
        f"Together they come to {total}, so the valuation is {figure(valuation)}.",
    )


def print_threshold(threshold: Row, level: float) -> None:
    m, k = threshold["m"], threshold["k"]
    if threshold["calibration_group"] is not None:
        say(f"Its calibration group is '{threshold['calibration_group']}'.")
    edges = (("over", threshold["valuation_above"]), ("up to", threshold["valuation_up_to"]))
    if band := " and ".join(f"{word} {figure(edge)}" for word, edge in edges if edge is not None):
        say(f"It is calibrated among valuations {band}.")
    say(f"With m = {m:,} calibration scores, k = ceil({m + 1:,} × {level:g}) = {k:,}.")
    if k > m:
        say("That is more than m, so q is infinite and the interval is unbounded.")
    elif setter := threshold["set_by"]:
        say(
            f"The k-th smallest is q = {figure(threshold['q'])}, set by property "
            f"{setter['property_id']}: valued at {figure(setter['valuation'])}, sold for "
            f"{figure(setter['price'])}."
        )


def print_bounds(result: Row, is_log_scale: bool) -> None:
    reach = "q" if result["spread"] == 1 else f"q × spread {figure(result['spread'])}"
    if result["base_low"] != result["base_high"]:
        say(
            f"Uncalibrated, its range is {figure(result['base_low'])} "
            f"to {figure(result['base_high'])}."
        )
    for side, base, sign in (("lower", "base_low", "−"), ("upper", "base_high", "+")):
        step = f"× exp({sign}{reach})" if is_log_scale else f"{sign} {reach}"
        say(f"  {side} bound = {figure(result[base])} {step} = {figure(result[f'{side}_bound'])}")


def _print_history(sale: Row) -> None:
    _print_columns(sale["columns"])
    roles = Counter(row["role"] for row in sale["splits"])
    verdicts = Counter(row["covered"] for row in sale["splits"])
    if not roles:
        say("It has no valuation, so it takes part in no split.")
        return
    say(
        f"It trained in {counted(roles['train'], 'split')}, calibrated in {roles['calibration']} "
        f"and was tested in {roles['test']}: covered {verdicts[True]}, missed {verdicts[False]}.",
        "",
    )
    figures = ("valuation", "score", "lower_bound", "upper_bound")
    rows = [
        (
            row["split_no"],
            row["regime"],
            row["role"],
            *("" if row[name] is None else figure(row[name]) for name in figures),
            {True: "covered", False: "missed", None: ""}[row["covered"]],
        )
        for row in sale["splits"]
    ]
    print(table(("split", "regime", "role", *figures, ""), rows))


def _print_steps(run: Row, sale: Row) -> None:
    steps = sale["steps"]
    role = {"train": "a training sale", "calibration": "a calibration sale", "test": "a test sale"}
    say(
        f"In split {steps['split_no']} ({steps['regime']}) "
        f"it is {role.get(steps['role'], 'not used')}."
    )
    if (result := steps.get("result")) is None:
        say("So it has no score and no interval there.")
        return
    if sale["claim"] and sale["claim"]["time_factor"] and steps["regime"] != "unadjusted":
        say(f"Moved to the valuation date, its price is {figure(sale['claim']['price'])}.")
    print_valuation(steps["terms"], result["valuation"], run["is_log_scale"])
    if steps["role"] != "test":
        say(f"Its score is {figure(result['score'])}.")
        print_threshold(steps["threshold"], run["level"])
        return
    if result["covered"] is None:
        say("No usable range was supplied with it.")
        return
    _print_interval(run, result, steps["threshold"], steps["fold_valuations"])


def _print_interval(
    run: Row, result: Row, threshold: Row | None, fold_valuations: Sequence[Row]
) -> None:
    if threshold is not None and fold_valuations:
        folds = listed((figure(row["valuation"]) for row in fold_valuations), 20)
        say(
            f"The models that each left a fold out value it at {folds}.",
            f"Each of the {threshold['m']:,} scores is added to, and taken from, its fold's "
            f"valuation. The bounds are number {threshold['k']:,} of those, counting outwards.",
        )
    elif threshold is not None:
        print_threshold(threshold, run["level"])
        print_bounds(result, run["is_log_scale"])
    if result["price"] is None:
        return
    place = (
        "inside"
        if result["covered"]
        else "above"
        if result["price"] > result["upper_bound"]
        else "below"
    )
    say(
        f"The price, {figure(result['price'])}, is {place} {figure(result['lower_bound'])} to "
        f"{figure(result['upper_bound'])}: {'covered' if result['covered'] else 'missed'}."
    )


def _print_issued(run: Row, interval: Row) -> None:
    say(
        "",
        f"Valuation {interval['valuation_no']}, dated {interval['valued_on']} and recorded at "
        f"{interval['recorded_at']:%Y-%m-%d %H:%M} UTC: {figure(interval['valuation'])}, from "
        f"{figure(interval['lower_bound'])} to {figure(interval['upper_bound'])}.",
    )
    if interval["outside_training"]:
        say(f"It is unlike the training sales in: {interval['outside_training']}.")
    if interval["price"] is None:
        say("No sale has scored it.")
    else:
        sealed = "before" if interval["sealed_before_sale"] else "on or after"
        say(f"It was recorded {sealed} the day of its sale, {interval['sold_on']}.")
    if (steps := interval.get("steps")) is None:
        _print_columns(interval["columns"])
        _print_interval(run, interval, None, ())
        return
    print_valuation(steps["terms"], interval["valuation"], run["is_log_scale"])
    if steps["threshold"] is None:
        say("The run never saw its calibration group, so the interval is unbounded.")
    elif renewal := steps["threshold"].get("set_in"):
        say(f"Its threshold comes from settled sales, in recalibration {renewal}.")
    _print_interval(run, interval, steps["threshold"], interval["fold_valuations"])


def _print_settlements(settled: Sequence[Row]) -> None:
    rows = [
        (
            sale["settlement_no"],
            sale["sold_on"],
            figure(sale["price"]),
            sale["outcome"],
            figure(sale["valuation_no"]),
            f"{sale['recorded_at']:%Y-%m-%d %H:%M}",
            (f"corrects {sale['corrects']}: {sale['reason']}" if sale["corrects"] else "")
            + ("" if sale["is_current"] else " (replaced)"),
        )
        for sale in settled
    ]
    say()
    print(table(("settlement", "sold", "price", "outcome", "valuation", "recorded", ""), rows))


def _print_columns(columns: Row) -> None:
    if columns:
        say(listed((f"{name} {figure(value)}" for name, value in columns.items()), 200) + ".")
