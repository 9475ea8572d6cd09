"""What the summary of a large run leaves to `check`."""

from collections import Counter

import pytest
from support import ROLES, made_up_sales, vendor_sales

from avmledger.workflows.run import summary


@pytest.mark.parametrize(
    ("sales", "options", "left_out"),
    [
        (made_up_sales(), {}, ["accuracy", "ratio"]),
        (made_up_sales(), {"profile": "residential"}, ["accuracy"]),
        (vendor_sales(300), {"valuation": "value"}, []),
        (vendor_sales(300), {"valuation": "value", "profile": "lender"}, ["ratio"]),
    ],
)
def test_only_topics_that_do_not_count_are_left_out(ledger, monkeypatch, sales, options, left_out):
    def summarised():
        with ledger.file.read() as reader:
            return summary.run_summaries(reader, [1])[0]

    ledger.run(sales, splits=2, **ROLES, **options)
    whole = summarised()
    monkeypatch.setattr("avmledger.workflows.run.summary.MOST_SALES_FOR_EVERY_TOPIC", 299)
    short = summarised()
    assert (whole["topics_left_out"], short["topics_left_out"]) == ([], left_out)
    assert short["verdict"] == whole["verdict"]
    if "valuation" in options:
        assert whole["ratio_study"] and bool(short["ratio_study"]) == ("ratio" not in left_out)
    assert short["topics"] == [row for row in whole["topics"] if row["topic"] not in left_out]
    assert ledger.check() == (whole["verdict"] == "holds")
    [listed] = ledger.runs().to_dict("records")
    counts = Counter(ledger.sql("select verdict from findings where is_binding").verdict)
    assert listed["verdict"] == whole["verdict"]
    assert counts == Counter({word: listed[f"n_{word}"] for word in ("fails", "unclear", "holds")})
