"""Judging runs without the views that cannot apply to them."""

import pytest

from avmledger.ledger import judgement
from avmledger.ledger.definitions import released

TOPIC_VIEWS = [view for view in released()["findings"].uses if view.endswith("_findings")]


def nearly(rows):
    """The last bits of a sum depend on the plan, and on which core adds first."""
    return [
        {name: pytest.approx(v, rel=1e-9) if type(v) is float else v for name, v in row.items()}
        for row in rows
    ]


def test_sparing_the_views_that_have_no_rows_loses_no_finding(copy):
    for run_id in copy.sql("select run_id from runs").run_id.tolist():
        with copy.file.read() as reader:
            reader.keep_side_by_side(TOPIC_VIEWS, [run_id])
            reader.keep("findings", [run_id])
            whole = judgement.judge(reader, run_id)
        with copy.file.read() as reader:
            assert judgement.slow_topics(reader, [run_id], 1000) == []
            judgement.keep_deciding_findings(reader, [run_id], 1000)
            assert judgement.judge(reader, run_id) == whole | {
                "findings": nearly(whole["findings"])
            }


def test_topics_worked_out_apart_are_the_view_of_them_all(copy):
    query = "from findings order by run_id, topic, regime, subgroup_no, statistic, subgroup"
    with copy.file.read() as reader:
        columns, whole = reader.execute(f"{query} limit 0").description, reader.rows(query)
    with copy.file.read() as reader:
        judgement.keep_findings(reader, sorted({row["run_id"] for row in whole}))
        assert reader.execute(query).description == columns
        assert reader.rows(query) == nearly(whole)
