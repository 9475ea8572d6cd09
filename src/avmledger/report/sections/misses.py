"""The sales that went most wrong, each with the command that explains it."""

import shlex
from functools import partial

from avmledger.report import columns as c
from avmledger.report.audited import Audited
from avmledger.report.blocks import Column, Figure, Section
from avmledger.report.sentences import ratio_figure
from avmledger.wording import amount

_MOST_MISSES = 10
_CHECK_FIRST = "Check these first for errors in the data, and for sales that were not at market."


def misses_section(audit: Audited) -> Section:
    return Section("Worst misses", [(_by_ratio if audit.is_valuation_alone else _outside)(audit)])


def _outside(audit: Audited) -> Figure:
    query = audit.ask(f"""
        select property_id, split_no, price, valuation, lower_bound, upper_bound,
            greatest(lower_bound - price, price - upper_bound) as outside_by,
            count(*) over () as n_in_all
        from (
            select * from intervals
            where {audit.in_lead_regime} and not covered
            qualify row_number() over (partition by sale_no order by split_no) = 1
        )
        order by outside_by desc, sale_no
        limit {_MOST_MISSES}
    """)
    note = f"Tested on: {audit.regime_name(audit.lead_regime)}."
    if len(audit.splits[audit.lead_regime]) > 1:
        note += " A sale appears once, with the first split that missed it."
    outside = Column("Outside by", "outside_by", amount)
    return Figure(
        "Prices farthest outside their interval",
        _CHECK_FIRST,
        query,
        [c.PRICE, c.VALUATION, c.INTERVAL, outside, _explaining(audit)],
        notes=[note],
    )


def _by_ratio(audit: Audited) -> Figure:
    query = audit.ask(f"""
        select property_id, split_no, price, valuation, valuation / price as ratio,
            count(*) over () as n_in_all
        from intervals
        where run_id = {audit.run_id} and regime = 'supplied'
        order by greatest(ratio, 1 / ratio) desc, sale_no
        limit {_MOST_MISSES}
    """)
    ratio = Column("Ratio", "ratio", partial(ratio_figure, "median_ratio"))
    columns = [c.PRICE, c.VALUATION, ratio, _explaining(audit)]
    return Figure("Valuations farthest from their price", _CHECK_FIRST, query, columns)


def _explaining(audit: Audited) -> Column:
    def command(property_id: str, split_no: int) -> str:
        options = ["--run", str(audit.run_id), "--split", str(split_no)]
        # An id that starts with a dash would pass for an option.
        words = [*options, "--", property_id] if property_id[:1] == "-" else [property_id, *options]
        return shlex.join(["avmledger", "explain", *words])

    return Column("To see the property, and why", "property_id split_no", command, "code")
