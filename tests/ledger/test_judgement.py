"""Judging runs without the views that cannot apply to them."""

from avmledger.ledger import judgement


def test_sparing_the_views_that_have_no_rows_loses_no_finding(copy):
    for run_id in copy.runs().run_id.tolist():
        with copy.file.read() as reader:
            reader.keep("findings", [run_id])
            whole = judgement.judge(reader, run_id)
        with copy.file.read() as reader:
            assert judgement.keep_deciding_findings(reader, [run_id]) == []
            assert judgement.judge(reader, run_id) == whole
