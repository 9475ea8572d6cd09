"""A run's verdict, topic by topic, as the terminal, the API and the report all tell it."""

from collections.abc import Collection, Iterable, Sequence
from typing import TypedDict, get_args

from avmledger.ledger.definitions import released
from avmledger.ledger.overview import in_regime_order
from avmledger.ledger.reader import Reader, Row
from avmledger.ledger.row_types import Finding, Verdict

# In the order in which they are told. A new topic need not be listed.
_TOPICS = ("timing", "live", "availability", "coverage", "bounds", "width", "accuracy", "ratio")
_FEW_SALES = 250_000  # With more, each query uses both cores, and two would double the memory.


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


def spare_idle_findings(
    reader: Reader, run_ids: Sequence[int], besides: Collection[str] = ()
) -> list[str]:
    """Spare planning the views that can have no findings for these runs. Returns their names."""
    idle = reader.fetch(Row, "runs/idle_findings", run_ids=run_ids)
    empty = [view for row in idle if (view := f"{row['name']}_findings") not in besides]
    for view in empty:
        reader.leave_empty(view)
    return empty


def keep_findings(
    reader: Reader, run_ids: Sequence[int], left_out: Sequence[str] = (), also: Sequence[str] = ()
) -> None:
    """Work out the findings once, for the many queries that will read them.

    `also` are other costly views that the caller will read, which can share the cores with them.
    """
    empty = [f"{topic}_findings" for topic in left_out]
    for view in empty:
        reader.leave_empty(view)
    empty += spare_idle_findings(reader, run_ids)
    sizes = reader.fetch(Row, "runs/sizes")
    if sum(run["max_sale_no"] for run in sizes if run["run_id"] in run_ids) <= _FEW_SALES:
        parts = [view for view in released()["findings"].uses if view.endswith("_findings")]
        views = [view for view in (*also, *parts) if view not in empty]
        views.sort(key=lambda view: view != "ratio_findings")  # It takes as long as all the rest.
        reader.keep_side_by_side(views, run_ids)
    reader.keep("findings", run_ids)


def keep_deciding_findings(reader: Reader, run_ids: Sequence[int], most_sales: int = 0) -> None:
    """For a command that can do without the findings that do not count."""
    keep_findings(reader, run_ids, slow_topics(reader, run_ids, most_sales))


def slow_topics(reader: Reader, run_ids: Sequence[int], most_sales: int) -> list[str]:
    """Those that do not count, and are slow for a run of over `most_sales`."""
    slow = reader.fetch(Row, "runs/slow_topics", run_ids=run_ids, most_sales=most_sales)
    return [row["topic"] for row in slow]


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
