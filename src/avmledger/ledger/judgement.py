"""A run's verdict, topic by topic, as the terminal, the API and the report all tell it."""

from collections.abc import Iterable
from typing import TypedDict, get_args

from avmledger.ledger.overview import in_regime_order
from avmledger.ledger.reader import Reader
from avmledger.ledger.row_types import Finding, Verdict

# In the order in which they are told. A new topic need not be listed.
_TOPICS = ("timing", "live", "availability", "coverage", "bounds", "width", "accuracy", "ratio")


class RunVerdict(TypedDict):
    run_id: int
    profile: str
    verdict: Verdict


class TopicVerdict(TypedDict):
    topic: str
    is_binding: bool
    verdict: Verdict


class UnjudgedGroups(TypedDict):
    topic: str
    regime: str
    dimension: str
    is_binding: bool
    n_groups: int
    n_unjudged: int
    share_of_sales: float
    subgroups: list[str]


class Judgement(RunVerdict):
    topics: list[TopicVerdict]
    unjudged: list[UnjudgedGroups]
    findings: list[Finding]


def judge(reader: Reader, run_id: int) -> Judgement:
    """Each of these views reads `findings`, so the reader should keep that first."""
    [run] = reader.select(RunVerdict, "run_verdicts", run_id=run_id)
    topics = reader.select(TopicVerdict, "topic_verdicts", "topic", run_id=run_id)
    topics.sort(
        key=lambda row: (not row["is_binding"], (*_TOPICS, row["topic"]).index(row["topic"]))
    )
    groups = reader.select(UnjudgedGroups, "unjudged_groups", "topic, dimension", run_id=run_id)
    return {
        **run,
        "topics": topics,
        "unjudged": in_regime_order([row for row in groups if row["n_unjudged"]]),
        "findings": reader.fetch(Finding, "verdicts/findings", run_id=run_id),
    }


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=get_args(Verdict).index)
