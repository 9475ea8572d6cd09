"""Bringing a run's calibration up to date with its corrections, its refit and its new sales.

A calibration is a function of the sales that had arrived by then, as they now stand. So after a
correction each one that saw the mistake is redone in order, and ends as it would have without it.
"""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from avmledger.audit import tracking
from avmledger.ledger.digest import canonical_json
from avmledger.ledger.part import Part
from avmledger.ledger.reader import Reader, Row
from avmledger.workflows.live.calibration import (
    SCORED,
    Calibration,
    LiveSplit,
    prediction_of,
    recorded_calibration,
    recorded_split,
    rows_of,
)
from avmledger.workflows.live.limits import limit_part
from avmledger.workflows.live.model import LiveRun
from avmledger.workflows.live.subgroups import Subgroups
from avmledger.workflows.run.split_rows import Columns


@dataclass
class Calibrations:
    """A run's recorded calibrations, and those that this command adds."""

    reader: Reader
    run: LiveRun
    subgroups: Subgroups
    split: LiveSplit
    rows: list[Row]  # As live/calibrations gives them. The last is in force.
    added: list[Calibration] = field(default_factory=list)
    n_restated: int = 0
    renewal: Row | None = None  # What a recalibration by this command rested on.

    def bring_up_to_date(self, recalibrate: bool) -> Calibration:
        """Returns the calibration in force."""
        if not self.rows:
            self._add(0, 0)
            return self.added[-1]
        latest = self.rows[-1]
        standing = [row for row in self._versions().values() if row["is_stale"]]
        first_stale = min((row["original_no"] for row in standing), default=np.inf)
        for original_no, row in self._versions().items():
            is_refitted = row is latest and row["split_no"] != self.split.split_no
            if original_no >= first_stale or is_refitted:
                self._add(original_no, row["original_entry_no"])
                self.n_restated += original_no >= first_stale
        if recalibrate and latest["has_news"]:
            assert self.reader.head is not None
            self.renewal = self._add(len(self.rows), self.reader.head["entry_no"] + 1)
        if self.added:
            return self.added[-1]
        return recorded_calibration(self.reader, self.run, self.split, latest)

    def _versions(self) -> dict[int, Row]:
        """The last version of each original calibration, in their order."""
        return {row["original_no"]: row for row in self.rows}

    @cached_property
    def _scored(self) -> Columns:
        sales = self.reader.fetch_arrays("live/scored", run_id=self.run.run_id)
        sales["sold_on"] = sales["sold_on"].astype("datetime64[D]")
        ratios = {number: self._ratio_to(number) for number in {r["split_no"] for r in self.rows}}
        ratio = np.array([ratios[row["split_no"]] for row in self.rows])[sales["calibration_no"]]
        return sales | {"price": sales["price"] * ratio, "fit_ratio": ratio}

    def _ratio_to(self, split_no: int) -> float:
        """Another fit's level over this one's. A price times that has the error of this fit."""
        if split_no == self.split.split_no:
            return 1.0
        other = recorded_split(self.reader, self.run, split_no)
        return float(np.median(other.sales["valuation"] / self.split.sales["valuation"]))

    def _add(self, original_no: int, before_entry_no: int) -> Row:
        """Calibrate on the sales that were first recorded before an entry."""
        run, split, number = self.run, self.split, len(self.rows)
        level, n_groups = run.audit.inputs.recipe.level, len(split.thresholds.q)
        nothing = rows_of(split.sales, np.empty(0, int))
        calibration = Calibration(
            number, 1.0, level, split.thresholds, np.zeros(n_groups, bool), nothing
        )
        latest_sold_on, about = run.latest_sold_on, {"n_sales": 0, "n_wild": 0}
        if original_no and not run.has_ranges:
            seen = rows_of(self._scored, self._scored["first_entry_no"] < before_entry_no)
            new = self._arrived_since_previous(seen, original_no)
            about["n_wild"] = int(tracking.is_wild(new["price"], new["valuation"]).sum())
            usable = self._usable(seen)
            if len(usable["price"]) >= tracking.fewest_sales(level):
                calibration = self._renewed(number, usable, self._aim(new, original_no))
                about["n_sales"] = min(len(usable["price"]), tracking.window_size(level, n_groups))
                latest_sold_on = usable["sold_on"][0]
        row = {
            "split_no": split.split_no,
            "market_factor": calibration.market_factor,
            "aim": float(calibration.aim),
        }
        stored = row | {
            "latest_sold_on": latest_sold_on,
            "restates": None if original_no == number else original_no,
            "environment": canonical_json(run.environment),
        }
        parts = [
            Part.of_rows("stored_calibrations", [stored]),
            limit_part(run, self.subgroups, split, calibration.thresholds.m),
        ]
        self.added.append(replace(calibration, parts=parts + calibration.parts))
        row |= {"calibration_no": number, "original_no": original_no}
        self.rows.append(row | {"original_entry_no": before_entry_no})
        return about

    def _usable(self, sales: Columns) -> Columns:
        is_grouped = (sales["group_no"] >= 0) & (sales["group_no"] < len(self.split.thresholds.q))
        return rows_of(sales, is_grouped & ~tracking.is_wild(sales["price"], sales["valuation"]))

    def _previous(self, original_no: int) -> Row:
        return [row for number, row in self._versions().items() if number < original_no][-1]

    def _arrived_since_previous(self, seen: Columns, original_no: int) -> Columns:
        return rows_of(
            seen, seen["first_entry_no"] > self._previous(original_no)["original_entry_no"]
        )

    def _aim(self, new: Columns, original_no: int) -> Fraction:
        """An interval whose calibration has been redone counts as it would have been issued."""
        new, versions = rows_of(new, new["is_bounded"]), self._versions()
        is_miss = ~new["covered"]
        for issuing in np.unique(new["calibration_no"]).tolist():
            version = versions[self.rows[issuing]["original_no"]]
            if version["calibration_no"] != issuing:
                is_its = new["calibration_no"] == issuing
                is_miss[is_its] = tracking.would_miss(
                    rows_of(new, is_its)["price"] / version["market_factor"],
                    prediction_of(rows_of(new, is_its)),
                    new["group_no"][is_its],
                    self._thresholds(version["calibration_no"]),
                    self.run.record["is_log_scale"],
                )
        aim = Fraction(str(self._previous(original_no)["aim"]))
        level = self.run.audit.inputs.recipe.level
        return tracking.steered(level, aim, len(is_miss), int(is_miss.sum()))

    def _thresholds(self, calibration_no: int) -> np.ndarray:
        for calibration in self.added:
            if calibration.calibration_no == calibration_no:
                return calibration.thresholds.q
        key = {"run_id": self.run.run_id, "calibration_no": calibration_no}
        return self.reader.select_arrays("live_thresholds", "group_no", ["q"], **key)["q"]

    def _renewed(self, number: int, settled: Columns, aim: Fraction) -> Calibration:
        """The window is the newest settled sales, made up with the live split's."""
        old, level = self.split.thresholds, self.run.audit.inputs.recipe.level
        size = tracking.window_size(level, len(old.q))
        settled = {name: values[:size] for name, values in settled.items()}
        n_settled, carried = len(settled["price"]), self._usable(self.split.sales)
        # As a number, a missing date is the earliest.
        newest_first = np.argsort(carried["sold_on"].view(np.int64), kind="stable")[::-1]
        carried = rows_of(carried, newest_first[: size - n_settled])
        sales = {name: np.concatenate([settled[name], carried[name]]) for name in SCORED}
        groups = sales["group_no"]
        window = tracking.Window(prediction_of(sales), sales["price"], groups, settled["sold_on"])
        found = tracking.renew(window, level, aim, len(old.q), self.run.record["is_log_scale"])
        new, is_renewed = found.thresholds, np.isfinite(found.thresholds.q)
        m, k, q = (np.where(is_renewed, getattr(new, name), getattr(old, name)) for name in "mkq")
        scores = {"score": found.scores, "market_factor": found.factors}
        own = {name: settled[name] for name in ("settlement_no", "valuation_no")}
        own |= {name: values[:n_settled] for name, values in scores.items()}
        own["market_factor"] = own["market_factor"] / settled["fit_ratio"]
        older = {"sale_no": carried["sale_no"]} | {n: v[n_settled:] for n, v in scores.items()}
        thresholds = {"group_no": np.arange(len(q)), "m": m, "k": k, "q": q}
        parts = [
            Part("stored_live_thresholds").add(rows_of(thresholds, is_renewed)),
            Part("stored_live_scores").add(rows_of(own, is_renewed[settled["group_no"]])),
            Part("stored_carried_scores").add(rows_of(older, is_renewed[carried["group_no"]])),
        ]
        renewing = rows_of(sales | {"price": sales["price"] / found.factors}, is_renewed[groups])
        renewed = replace(old, m=m, k=k, q=q)
        return Calibration(number, found.market_factor, aim, renewed, is_renewed, renewing, parts)
