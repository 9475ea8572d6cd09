"""One run, with what several parts of its report need to know."""

from functools import cached_property

from avmledger.ledger.overview import in_regime_order, run_overview
from avmledger.ledger.reader import Reader, Row
from avmledger.report.blocks import Query, ask
from avmledger.report.sentences import REGIME_NAMES, run_title
from avmledger.wording import promised

AS_GIVEN = ("supplied", "unadjusted")


class Audited:
    def __init__(self, reader: Reader, run_id: int) -> None:
        self.reader = reader
        self.run_id = run_id
        self.run = run_overview(reader, run_id)
        self.settings: Row = self.run["settings"]
        self.dataset: Row = self.run["dataset"]
        self.level: float = self.run["level"]
        self.promise = promised(self.level)
        self.is_supplied: bool = self.run["model"] == "supplied"
        self.has_ranges = bool(self.settings["lower"] or self.settings["fsd"])
        self.is_valuation_alone = self.is_supplied and not self.has_ranges
        # CV+ guarantees a lower level than the one that it aims at, and reaches.
        self.guarantees = "all but guarantees" if self.run["method"] == "cv-plus" else "guarantees"
        self.homes = "homes" if self.settings["profile"]["name"] == "residential" else "properties"

    @property
    def title(self) -> str:
        """What is audited. For supplied figures, the run's method is beside the point."""
        if not self.is_supplied:
            return run_title(self.run)
        ranges = f"its own {self.promise} ranges" if self.has_ranges else "no ranges"
        return f"supplied '{self.settings['valuation'][0]}' with {ranges}"

    def ask(self, sql: str) -> Query:
        return ask(self.reader, sql)

    @cached_property
    def splits(self) -> dict[str, list[Row]]:
        """Each tested regime's splits."""
        by_regime: dict[str, list[Row]] = {}
        found = self.reader.rows(
            f"select * from splits where run_id = {self.run_id} and n_test > 0 order by split_no"
        )
        for split in in_regime_order(found):
            by_regime.setdefault(split["regime"], []).append(split)
        by_regime.pop("live", None)
        return by_regime

    @cached_property
    def interval_regimes(self) -> list[str]:
        return [regime for regime in self.splits if self.has_ranges or regime not in AS_GIVEN]

    @property
    def lead_regime(self) -> str:
        """The one that the charts show: the claimed ranges if there are any, or the fullest."""
        return next(iter(self.interval_regimes or self.splits))

    @property
    def in_lead_regime(self) -> str:
        return f"run_id = {self.run_id} and regime = '{self.lead_regime}'"

    @cached_property
    def ratio_profile(self) -> Row:
        [profile] = self.reader.rows(f"select * from ratio_profiles where run_id = {self.run_id}")
        return profile

    @cached_property
    def findings(self) -> Query:
        return self.ask(f"""
            select
                topic, statistic, regime, kind, f.dimension, f.subgroup, f.n_sales, f.estimate,
                f.ci_low, f.ci_high, f.verdict, t.above_rate, t.below_rate, t.mean_width,
                subgroup_no, is_binding
            from findings as f
            left join (select *, 'coverage' as topic from coverage_tests) as t
                using (run_id, topic, regime, kind, subgroup_no)
            where run_id = {self.run_id}
            order by topic, subgroup_no, regime, statistic, f.dimension, f.subgroup
        """)

    @cached_property
    def has_issued(self) -> bool:
        return bool(self.found(topic="live"))

    def found(self, **wanted: object) -> list[Row]:
        """The findings that have these values."""
        return [row for row in self.findings.rows if wanted.items() <= row.items()]

    def is_recalibrated(self, regime: str) -> bool:
        """Whether the intervals are the audit's own, around someone else's valuations."""
        return self.is_supplied and regime not in (*AS_GIVEN, "live")

    def regime_name(self, regime: str) -> str:
        ours = "recalibrated, " if self.has_ranges else "calibrated, "
        return ours * self.is_recalibrated(regime) + REGIME_NAMES[regime]
