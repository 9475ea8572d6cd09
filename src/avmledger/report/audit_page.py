"""The report on one run or several: gathered from the ledger first, and drawn afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass

from avmledger.report.audited import Audited
from avmledger.report.blocks import Section
from avmledger.report.page import render
from avmledger.report.sections.fairness import fairness_section, has_joined_groups
from avmledger.report.sections.groups import groups_section
from avmledger.report.sections.intervals import intervals_section
from avmledger.report.sections.live import live_section
from avmledger.report.sections.method import method_section, not_run_section
from avmledger.report.sections.misses import misses_section
from avmledger.report.sections.ratios import ratio_section
from avmledger.report.sections.record import data_section, record_section
from avmledger.report.sections.side_by_side import side_by_side_section
from avmledger.report.sections.supplied import supplied_section
from avmledger.report.snapshot import Snapshot
from avmledger.report.summary.verdict import Summary, summarise

# These keep the page under 2 MB.
MOST_IN_FULL = 3
MOST_SUMMARISED = 50
MOST_TESTS_LISTED = 1200
MOST_TESTS_LISTED_FOR_EACH = 200


@dataclass(frozen=True)
class RunPart:
    summary: Summary
    sections: list[Section]


@dataclass(frozen=True)
class AuditPage:
    run_ids: list[int]
    checkpoint: str
    side_by_side: Section | None
    parts: list[RunPart]

    def render(self) -> str:
        return render("audit.html", "audit", self.run_ids, self.checkpoint, page=self)


def gather(snapshot: Snapshot, run_ids: Sequence[int]) -> AuditPage:
    for view in ("sale_results", "coverage_tests", "findings", "regime_summary"):
        snapshot.keep(view, run_ids)
    snapshot.keep("split_bands", run_ids[:MOST_IN_FULL])
    audits = [Audited(snapshot, run_id) for run_id in run_ids]
    if any(map(has_joined_groups, audits[:MOST_SUMMARISED])):
        snapshot.keep("fair_lending", run_ids)
    most_listed = MOST_TESTS_LISTED if len(audits) == 1 else MOST_TESTS_LISTED_FOR_EACH
    parts = [
        RunPart(summarise(audit), _sections(audit, most_listed) if i < MOST_IN_FULL else [])
        for i, audit in enumerate(audits[:MOST_SUMMARISED])
    ]
    side_by_side = side_by_side_section(audits) if len(audits) > 1 else None
    return AuditPage(list(run_ids), snapshot.checkpoint, side_by_side, parts)


def _sections(audit: Audited, most_listed: int) -> list[Section]:
    groups, intervals = groups_section(audit, most_listed), intervals_section(audit)
    supplied, ratios = supplied_section(audit), ratio_section(audit)
    fairness = fairness_section(audit)
    findings = [groups, supplied, fairness, intervals, ratios]
    if audit.is_valuation_alone:
        findings = [ratios, supplied, fairness, groups, intervals]
    live = live_section(audit)
    findings = (
        [live, *findings] if audit.found(topic="live", verdict="fails") else [*findings, live]
    )
    rest = (misses_section, data_section, method_section, not_run_section, record_section)
    return [section for section in (*findings, *(make(audit) for make in rest)) if section]
