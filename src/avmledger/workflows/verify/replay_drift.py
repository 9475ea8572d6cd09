"""What to make of a run whose refit is not quite what was recorded."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from avmledger.audit import conformal
from avmledger.audit.drift import Figures, Merits, Objection, relative_error, standing_out, too_far
from avmledger.audit.methods import is_light, is_superseded
from avmledger.audit.models import SUPPLIED
from avmledger.audit.results import Prediction
from avmledger.ledger.judgement import spare_idle_findings
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.row_types import RunRow
from avmledger.ledger.store import LedgerFile
from avmledger.ledger.verify import Problem
from avmledger.templating import phrases
from avmledger.workflows.run.planning import PlannedRun
from avmledger.workflows.run.record import environment
from avmledger.workflows.run.split_rows import Columns, Tables
from avmledger.workflows.verify.replay_rows import as_floats, first_difference, first_mismatch

Pair = tuple[Figures, Figures]  # As recorded, and refitted.

_SHAPE = ("valuation", "base_low", "base_high", "spread")
_BOUNDED = ("valuation", "lower_bound", "upper_bound")
_VERDICTS = ("fails", "unclear", "holds")


@dataclass(frozen=True)
class Inexact:
    """A refit that does not match, yet shows nothing wrong."""

    note: str


def changed_libraries(recorded: str) -> list[tuple[str, str, str]]:
    """Each name with its version then and now. These are for the reader, and decide nothing."""
    then = json.loads(recorded)
    return [
        (name, str(then[name]), now)
        for name, now in environment().items()
        if name != "duckdb" and then.get(name, now) != now
    ]


class RunDrift:
    """Weighs each part of a run against its refit, and then the whole."""

    def __init__(self, run: RunRow, audit: PlannedRun, is_format_1: bool) -> None:
        self._run, self._audit, self._recipe = run, audit, audit.inputs.recipe
        # No release that writes a later format had the old recipes, whatever a run may claim.
        self._is_old_recipe = is_format_1 and is_superseded(self._recipe)
        self._has_exact_valuations = self._recipe.model in ("ols", SUPPLIED)
        self._merits: dict[tuple[str, str], Merits] = {}
        self._intervals: list[Columns] = []  # The refit's, of the splits that differ.
        self._live: dict[int, Pair] = {}  # The calibration sales of the live splits that differ.

    def of_split(self, reader: Reader, tables: Tables) -> Problem | None:
        run_id = self._run["run_id"]
        if (found := first_difference(reader, run_id, tables)) is None:
            return None
        if is_light(self._recipe) or "stored_scores" not in tables:
            return self._problem(*found)
        if found := first_difference(reader, run_id, self._beyond_drift(tables)):
            return self._problem(*found)
        # Any recipe that can drift is fitted one split at a time.
        [split_no], [regime] = (tables["stored_splits"][n].tolist() for n in ("split_no", "regime"))
        key = {"run_id": run_id, "split_no": split_no}
        scored = reader.select_arrays("calibration_scores", "sale_no", _SHAPE, **key)
        fellows = self._shaped(scored, tables), self._shaped(_scored(tables), tables)
        pairs = {"stored_scores": fellows}
        if tested := tables.get("stored_intervals"):
            self._intervals.append(tested)
            stored = reader.select_arrays("stored_intervals", "sale_no", _BOUNDED, **key)
            pairs["stored_intervals"] = _bounded(stored), _bounded(tested)
        else:
            self._live[split_no] = fellows
        for table, pair in pairs.items():
            sale_nos = tables[table]["sale_no"]
            if len(sale_nos) == 0:
                continue
            price = self._prices(sale_nos)
            self._merits_of(table, regime, len(self._audit.sales)).add(sale_nos - 1, price, *pair)
            objection = standing_out(*pair) or standing_out(*pair, fellows)
            if not (objection or self._is_old_recipe):
                objection = too_far(*pair, relative_error(pair[1], price))
            if objection:
                sale = "" if objection.row is None else f", sale {sale_nos[objection.row]}"
                return self._problem(table, f"split {split_no}{sale}: {_said(objection)}")
        return None

    def of_issued(
        self, reader: Reader, issued: Columns, again: Prediction, tables: Tables
    ) -> Problem | None:
        """A valuation can drift only as the live split that it was issued under has."""
        given = zip(_SHAPE, (again.valuation, again.low, again.high, again.spread), strict=True)
        refitted = {name: values for name, values in given if values is not None}
        key = {"run_id": self._run["run_id"]}
        calibrations = reader.select(Row, "stored_calibrations", **key)
        split_of = {row["calibration_no"]: row["split_no"] for row in calibrations}
        split_nos = np.array([split_of.get(number, -1) for number in issued["calibration_no"]])
        for split_no in np.unique(split_nos).tolist():
            rows = np.flatnonzero(split_nos == split_no)
            then, now = ({n: each[n][rows] for n in refitted} for each in (issued, refitted))
            fellows, exact = self._live.get(split_no), now
            if fellows is not None:
                exact = {"valuation": now["valuation"]} if self._has_exact_valuations else {}
            if mismatch := first_mismatch(then, exact):
                return self._issued_problem(issued, int(rows[mismatch[0]]), mismatch[1])
            if fellows is None:
                continue
            pair = self._shaped(then, tables), self._shaped(now, tables)
            if objection := standing_out(*pair, fellows):
                return self._issued_problem(issued, int(rows[objection.row]), _said(objection))
            sales = reader.select_arrays("valuations", "valuation_no", ("price",), **key)
            price = as_floats(sales["price"])[rows]
            if len(sold := np.flatnonzero(~np.isnan(price))):
                merits = self._merits_of("stored_valuations", "live", len(split_nos))
                merits.add(rows[sold], price[sold], pair[0].at(sold), pair[1].at(sold))
        return None

    def conclusion(self, ledger: LedgerFile) -> Iterator[Problem | Inexact]:
        if not self._merits:
            return
        for (table, regime), merits in self._merits.items():
            if objection := merits.knowing_the_prices(self._is_old_recipe):
                yield self._problem(table, f"regime {regime}: {_said(objection)}")
                return
        flattering = self._flattering_verdicts(ledger) if self._intervals else []
        if flattering and not self._is_old_recipe:
            yield self._problem("stored_intervals", phrases.replay.verdicts(flattering))
            return
        tested = [
            {"regime": regime, **merits.means()}
            for (table, regime), merits in self._merits.items()
            if table == "stored_intervals"
        ]
        phrase = phrases.replay.old_recipe if self._is_old_recipe else phrases.replay.drifted
        libraries = changed_libraries(self._run["environment"])
        yield Inexact(phrase(self._run, tested, flattering, libraries))

    def _beyond_drift(self, tables: Tables) -> Tables:
        """The columns that no library's arithmetic decides."""
        exact = {"split_no", "sale_no", "price", "fold"}
        exact |= {"valuation"} if self._has_exact_valuations else set()
        exact |= set() if self._recipe.by_value_band else {"group_no", "calibration_group", "m"}
        whole = ("stored_splits", "stored_assignments", "stored_terms")
        varying = {"stored_market_levels", *["stored_thresholds"] * self._recipe.by_value_band}
        return {
            table: {n: values for n, values in columns.items() if table in whole or n in exact}
            for table, columns in tables.items()
            if table not in varying
        }

    def _flattering_verdicts(self, ledger: LedgerFile) -> list[Row]:
        """The binding verdicts that are better than the refit's intervals would get."""
        key = {"run_id": self._run["run_id"]}
        with ledger.read() as reader:
            recorded = _verdicts(reader, **key)
        refitted = {
            name: np.concatenate([each[name] for each in self._intervals])
            for name in ("split_no", "sale_no", *_BOUNDED, "covered")
        }
        with ledger.read() as reader:
            reader.connection.register("refitted", refitted)
            reader.define(["stored_intervals"])
            reader.fetch(Row, "runs/use_refit", **key)
            again = _verdicts(reader, **key)
        return [
            {"subject": subject, "recorded": recorded.get(subject, verdict), "refitted": verdict}
            for subject, verdict in again.items()
            # One of many groups may well cross a single line by chance.
            if _VERDICTS.index(recorded.get(subject, verdict)) - _VERDICTS.index(verdict)
            > (len(subject) > 1)
        ]

    def _shaped(self, shapes: Columns, tables: Tables) -> Figures:
        """Bounds at the refit's usual threshold, so that the shapes alone are compared."""
        q = np.asarray(tables["stored_thresholds"]["q"])
        usual = float(np.median(q[np.isfinite(q)])) if np.isfinite(q).any() else 1.0
        valuation = as_floats(shapes["valuation"])
        low, high, spread = (as_floats(shapes[n]) if n in shapes else None for n in _SHAPE[1:])
        prediction = Prediction(valuation, low, high, spread)
        with np.errstate(invalid="ignore", divide="ignore"):
            bounds = conformal.bounds(prediction, usual, self._run["is_log_scale"])
        return Figures(valuation, *bounds)

    def _prices(self, sale_nos: np.ndarray) -> np.ndarray:
        inputs = self._audit.inputs
        return inputs.price[np.searchsorted(inputs.sale_nos, sale_nos)]

    def _merits_of(self, table: str, regime: str, size: int) -> Merits:
        return self._merits.setdefault((table, regime), Merits(size, self._run["level"]))

    def _issued_problem(self, issued: Columns, row: int, text: str) -> Problem:
        entry_no = int(issued["entry_no"][row])
        return self._problem("stored_valuations", f"valuation {row + 1}: {text}", entry_no)

    def _problem(self, table: str, text: str, entry_no: int | None = None) -> Problem:
        detail = f"run {self._run['run_id']}, {text}"
        if not is_light(self._recipe):
            libraries = changed_libraries(self._run["environment"])
            detail += f". {phrases.replay.libraries(libraries)}"
        return Problem(entry_no or self._run["entry_no"], table, detail)


def _scored(tables: Tables) -> Columns:
    """The refit's calibration sales, whose shapes come before the test sales'."""
    scores, shapes = tables["stored_scores"], tables.get("stored_shapes", {})
    own = {name: shapes[name][: len(scores["sale_no"])] for name in _SHAPE if name in shapes}
    return scores | {name: values for name, values in own.items() if not np.isnan(values).all()}


def _verdicts(reader: Reader, run_id: int) -> dict[tuple[str, ...], str]:
    """Of each binding topic, and of each binding finding."""
    spare_idle_findings(reader, [run_id])
    reader.keep("findings", [run_id])
    naming = {
        "topic_verdicts": ("topic",),
        "findings": ("topic", "statistic", "regime", "dimension", "subgroup"),
    }
    return {
        tuple(row[name] for name in names): row["verdict"]
        for view, names in naming.items()
        for row in reader.select(Row, view, ", ".join(names), run_id=run_id, is_binding=True)
    }


def _bounded(columns: Columns) -> Figures:
    return Figures(*(as_floats(columns[name]) for name in _BOUNDED))


def _said(objection: Objection) -> str:
    return str(phrases.replay[objection.kind](objection))
