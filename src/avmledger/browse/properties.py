"""Finding a property, and its page: what `explain` tells, with its intervals drawn."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue

from avmledger.browse.site import number, render, site
from avmledger.ledger.overview import REGIME_ORDER, run_overview
from avmledger.ledger.reader import Row
from avmledger.templating import screen
from avmledger.workflows.query.explain import add_steps, property_history

_MOST_FOUND = 50


@dataclass(frozen=True)
class Axis:
    """Places amounts across a drawing, in percent of its width. It has no room for infinity."""

    low: float
    high: float

    @classmethod
    def over(cls, rows: Iterable[Row]) -> Axis:
        names = ("price", "valuation", "lower_bound", "upper_bound")
        amounts = [row[name] for row in rows for name in names if row[name] is not None]
        finite = [amount for amount in amounts if math.isfinite(amount)] or [0]
        return cls(min(finite), max(finite))

    def at(self, amount: float) -> str:
        share = (amount - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return f"{min(max(3 + 94 * share, 0), 100):.2f}%"


def find_page() -> ResponseReturnValue:
    text, run_id = request.args.get("q", "").strip(), number("run_id")
    key = {"text": text, "run_id": run_id, "most": _MOST_FOUND}
    with site().ledger.read() as reader:
        properties = reader.fetch(Row, "browse/find_properties", **key) if text else []
        groups = reader.fetch(Row, "browse/find_groups", **key) if text else []
    exact = [
        url_for("property_page", run_id=run_id, id=row["property_id"])
        for row in properties
        if row["property_id"] == text
        for run_id in row["run_ids"]
    ] + [
        url_for("group_page", run_id=row["run_id"], subgroup_no=row["subgroup_no"])
        for row in groups
        if row["subgroup"] == text
    ]
    if len(exact) == 1:
        return redirect(exact[0])
    return render("find", run_id, text=text, properties=properties, groups=groups)


def property_page(run_id: int) -> str:
    property_id, split_no = request.args.get("id", ""), number("split")
    with site().ledger.read() as reader:
        told = property_history(reader, run_id, property_id)
        if split_no is None:
            split_no = _most_telling(told)
        if split_no is not None:
            add_steps(reader, told, split_no)
        run = run_overview(reader, run_id)
        others = reader.fetch(Row, "browse/other_runs", run_id=run_id, property_id=property_id)
    shown = {"run": run, "told": told, "split_no": split_no, "others": others}
    return render("property", run_id, **shown, screen=screen, axis_over=Axis.over)


def _most_telling(told: Row) -> int | None:
    """The split of its latest issued interval, or else of a miss among the run's own figures."""
    if told["valuations"]:
        return int(told["valuations"][-1]["split_no"])
    rows = [row for sale in told["sales"] for row in sale["splits"] if row["role"] != "train"]
    rows.sort(
        key=lambda row: (
            row["role"] != "test",
            row["regime"] != REGIME_ORDER[0],
            row["covered"] is not False,
        )
    )
    return int(rows[0]["split_no"]) if rows else None
