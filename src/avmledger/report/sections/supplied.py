"""Someone else's figures: their accuracy, their stated confidence and their dates."""

from avmledger.report import columns as c
from avmledger.report.audited import Audited
from avmledger.report.blocks import Column, Figure, Section
from avmledger.report.formats import capital, signed_percent
from avmledger.report.sentences import finding_text
from avmledger.wording import counted, listed, percent

_STATES = {
    "range": "with a range",
    "no range": "with no range",
    "crossed range": "with a crossed range",
    "not valued": "not valued",
}
_FSD_BASES = {
    "value": "(price − valuation) ÷ valuation",
    "price": "(valuation − price) ÷ price",
    "log": "ln(price ÷ valuation)",
}


def supplied_section(audit: Audited) -> Section:
    figures = [_accuracy, _fsd_buckets, _claims, _timing] if audit.is_supplied else []
    return Section("The figures as supplied", [figure(audit) for figure in figures])


def _accuracy(audit: Audited) -> Figure:
    query = audit.ask(f"""
        select regime, hit_rate, mean_error, median_error, mdape, ppe10, ppe20, right_tail
        from accuracy
        where run_id = {audit.run_id} and regime in ('supplied', 'unadjusted') and subgroup_no = 0
        order by regime
    """)
    first = query.rows[0]
    notes = [
        "An error is (valuation − price) ÷ price. The hit rate is the share of sales that were "
        "valued, MdAPE the median absolute error, and the right tail the share valued more than "
        "20% too high."
    ]
    if "unadjusted" in audit.splits:
        notes.append("Except where marked, prices are moved to the date of their valuation.")
    return Figure(
        "Accuracy",
        f"Half of the valuations are within {percent(first['mdape'])} of the price. "
        f"{percent(first['ppe10'])} are within 10%, and {percent(first['right_tail'])} are more "
        "than 20% too high.",
        query,
        [
            c.tested_on(audit),
            Column("Hit rate", "hit_rate", percent),
            Column("Mean error", "mean_error", signed_percent),
            Column("Median error", "median_error", signed_percent),
            Column("MdAPE", "mdape", percent),
            Column("PPE10", "ppe10", percent),
            Column("PPE20", "ppe20", percent),
            Column("Right tail", "right_tail", percent),
        ],
        notes=notes,
    )


def _fsd_buckets(audit: Audited) -> Figure | None:
    if not audit.settings["fsd"]:
        return None
    query = audit.ask(f"""
        select bucket.subgroup, bucket.n_sales, stated_fsd, realised_fsd, bucket.coverage, verdict
        from fsd_buckets as bucket
        inner join coverage_tests using (run_id, subgroup_no)
        where run_id = {audit.run_id} and regime = 'supplied'
        order by subgroup_no
    """)
    whole, basis = query.rows[0], audit.settings["fsd_basis"] or "value"
    return Figure(
        "Stated against realised FSD",
        "The forecast standard deviation (FSD) is the size of error that the supplier says to "
        f"expect. It states {percent(whole['stated_fsd'])}, and the sales show "
        f"{percent(whole['realised_fsd'])}.",
        query,
        [
            Column("Stated FSD", "subgroup", style="word"),
            c.SALES,
            Column("Stated", "stated_fsd", percent),
            Column("Realised", "realised_fsd", percent),
            Column(f"Covered, of {audit.promise} claimed", "coverage", percent),
            c.VERDICT,
        ],
        notes=[
            f"The FSD basis is '{basis}': errors are {_FSD_BASES[basis]}. Suppliers define it in "
            "three ways, and the wrong one can accuse an honest supplier (`--fsd-basis`). Both "
            "FSDs are root mean squares, so bias counts as error. The verdict is on coverage."
        ],
    )


def _claims(audit: Audited) -> Figure:
    query = audit.ask(f"""
        select state, count(*) as n_sales
        from claims
        where run_id = {audit.run_id}
        group by state
        order by n_sales desc, state
    """)
    complete = "range" if audit.has_ranges else "no range"
    faults = [
        f"{r['n_sales']:,} {_STATES[r['state']]}" for r in query.rows if r["state"] != complete
    ]
    n_sales = counted(sum(row["n_sales"] for row in query.rows), "sale")
    sentence = f"All {n_sales} have a valuation{' and a usable range' * audit.has_ranges}."
    if faults:
        sentence = f"Of {n_sales}, some could not be judged in full: {listed(faults)}."
    note = "A valuation that is missing or not positive counts as not valued."
    if audit.has_ranges:
        note += " A sale with a missing or crossed range counts for accuracy, but not for coverage."
    columns = [Column("State", "state", style="text"), c.SALES]
    return Figure("What was supplied", sentence, query, columns, notes=[note])


def _timing(audit: Audited) -> Figure:
    query = audit.ask(f"""
        select statistic, estimate, n_sales, verdict
        from findings
        where run_id = {audit.run_id} and topic = 'timing'
        order by statistic desc
    """)
    told = Column(
        "Finding",
        "statistic estimate",
        lambda name, value: capital(finding_text({"statistic": name, "estimate": value})),
        "text",
    )
    return Figure(
        "Timing",
        "A value set after its sale looks better than it is. One set long before it measures the "
        "market as much as the model, unless prices are adjusted (`--time-adjust`).",
        query,
        [told, c.SALES, c.VERDICT],
    )
