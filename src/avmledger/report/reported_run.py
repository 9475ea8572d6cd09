"""One run, with what several parts of its report need to know."""

from functools import cached_property
from itertools import groupby
from typing import Any, TypedDict, cast

from avmledger.coordinates import in_degrees
from avmledger.ledger.judgement import Judgement, judge
from avmledger.ledger.overview import in_regime_order, run_overview
from avmledger.ledger.queries import Name, query_line
from avmledger.ledger.reader import Row
from avmledger.report.snapshot import Query, Snapshot, steady
from avmledger.templating import phrases
from avmledger.wording import promised

MOST_GROUPS = 1500  # The rows in a page's tables of groups, which keeps it under 2 MB.
_AS_GIVEN = ("supplied", "unadjusted")
_GROUPING = ("kind", "dimension", "only_regime")
_N_WORST = 5


class Regime(TypedDict):
    regime: str
    n_splits: int
    first_split_no: int


class ReportedRun:
    """A template also reads the keys of `run_overview` from it, such as `run.dataset`."""

    def __init__(self, snapshot: Snapshot, run_id: int, most_groups: int = MOST_GROUPS) -> None:
        self._snapshot = snapshot
        self._most_groups = most_groups
        self._overview = run_overview(snapshot, run_id)
        self._regime_names: dict[str, str] = {}
        self.run_id = run_id
        self.level: float = self["level"]
        self.settings: Row = self["settings"]
        self.promise = promised(self.level)
        self.homes: str = phrases.runs.homes(self)
        self.is_supplied: bool = self["model"] == "supplied"
        self.has_ranges = bool(self.settings["lower"] or self.settings["fsd"])
        self.is_valuation_alone = self.is_supplied and not self.has_ranges

        tested = in_regime_order(snapshot.fetch(Regime, "report/run/regimes", run_id=run_id))
        self.regimes = {row["regime"]: row for row in tested}
        # Those with the audit's own intervals, which may be around someone else's valuations.
        self.calibrated_regimes = [name for name in self.regimes if name not in _AS_GIVEN]
        self.recalibrated_regimes = self.calibrated_regimes if self.is_supplied else []
        self.interval_regimes = list(self.regimes) if self.has_ranges else self.calibrated_regimes
        # The one that the charts show: the claimed ranges if there are any, or the fullest.
        self.lead_regime = next(iter(self.interval_regimes or self.regimes))
        self.valuation_regime = "supplied" if self.is_supplied else self.lead_regime

    def __getitem__(self, key: str) -> Any:
        return self._overview[key]

    def ask(self, name: str, /, **parameters: object) -> Query:
        """A query about this run. `$regime` is the lead regime, unless another is given."""
        own = {"run_id": self.run_id, "level": self.level, "regime": self.lead_regime}
        return self._snapshot.ask(name, **(own | parameters))

    @cached_property
    def findings(self) -> Query:
        return self.ask("run/findings")

    @cached_property
    def judgement(self) -> Judgement:
        judged = judge(self._snapshot, self.run_id)
        return cast(Judgement, steady(judged))

    @cached_property
    def standards(self) -> Row:
        """Its tolerances, with the defaults for any that an older release did not record."""
        return self._snapshot.select(Row, "run_standards", run_id=self.run_id)[0]

    def found(self, **wanted: object) -> list[Row]:
        """The findings that have these values."""
        return [row for row in self.findings.rows if wanted.items() <= row.items()]

    def binding_failures(self, **wanted: object) -> list[Row]:
        return self.found(verdict="fails", is_binding=True, **wanted)

    @cached_property
    def groupings(self) -> list[Row]:
        return self.ask("groups/groupings").rows

    @property
    def dimensions(self) -> list[list[Row]]:
        """The groupings, with the value bands of all regimes together."""
        by_name = groupby(self.groupings, lambda row: (row["kind"], row["dimension"]))
        return [list(rows) for _, rows in by_name]

    def groups_of(self, grouping: Row) -> Query:
        """The run's groupings share its rows, and what small ones leave goes to the large."""
        sizes = sorted(row["n_groups"] for row in self.groupings)
        most = max(
            (self._most_groups - sum(sizes[:i])) // (len(sizes) - i) for i in range(len(sizes))
        )
        return self.ask("groups/table", most=most, **{key: grouping[key] for key in _GROUPING})

    def worst_groups(self, grouping: Row) -> list[Row]:
        worst = self.ask("groups/worst", most=_N_WORST).rows
        return [row for row in worst if all(row[key] == grouping[key] for key in _GROUPING)]

    def command(self, *words: object) -> str:
        return self._snapshot.command(*words)

    def explain(self, property_id: str, *options: object) -> str:
        """An id that starts with a dash would pass for an option."""
        options = ("--run", self.run_id, *options)
        if property_id.startswith("-"):
            return self._snapshot.command("explain", *options, last=("--", property_id))
        return self.command("explain", property_id, *options)

    def one_line(self, name: str, /, **parameters: object) -> str:
        """A query to print in a command, and not to run."""
        return query_line(f"report/{name}", run_id=self.run_id, **parameters)

    @cached_property
    def has_joined_groups(self) -> bool:
        return bool(self.found(kind="joined"))

    @property
    def level_regimes(self) -> list[str]:
        """The regimes whose intervals can be made again at other levels."""
        stated = ["supplied"] if self.settings["fsd"] else []
        return stated + ([] if self["method"] == "cv-plus" else self.calibrated_regimes)

    @property
    def level_splits(self) -> list[Row]:
        return self.ask("intervals/level_splits", regimes=self.level_regimes).rows

    def regime_name(self, regime: str) -> str:
        """Kept, because a table can ask a thousand times."""
        if regime not in self._regime_names:
            self._regime_names[regime] = phrases.runs.regime(self, regime)
        return self._regime_names[regime]

    @cached_property
    def coordinates(self) -> dict[str, Name]:
        """The table of sales and its latitude and longitude, going by their names, or nothing."""
        table = self["dataset"]["table_name"]
        types = self._snapshot.stored_column_types(table)
        numbers = [name for name, kind in types.items() if kind in ("double", "bigint", "integer")]
        if (found := in_degrees(numbers)) is None:
            return {}
        north, east = found
        return {"sales": Name(table), "latitude": Name(north), "longitude": Name(east)}
