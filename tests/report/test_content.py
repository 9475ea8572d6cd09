"""What a report tells its reader."""

import re
from types import SimpleNamespace

import pytest
from support import ROLES, made_up_sales, vendor_sales

from avmledger.templating import phrases
from avmledger.wording import percent


def headings_of_findings(report):
    return re.findall(r"<b>(.*?)</b>", report.html.split('class="findings"')[1].split("</ol>")[0])


def test_a_signoff_with_no_signature_says_so(fitted):
    assert "unsigned)" in fitted.first_screen and "Unsigned" in fitted.text


def test_ames_leads_with_its_highly_valued_homes(ames):
    [top] = ames.ledger.sql(
        "select * from coverage_tests where regime = 'random' and subgroup like '10 (%'"
    ).itertuples()
    first, *others = headings_of_findings(ames)
    assert "Verdict: fails" in ames.first_screen
    assert first == "The most highly valued homes are badly covered."
    assert f"only {percent(top.coverage)} sold inside" in ames.first_screen
    assert f"valued too low: {percent(top.above_rate)} sold above" in ames.first_screen
    assert len(others) == 2
    assert not any("valued" in heading or "valuation over" in heading for heading in others)


def test_king_county_leads_with_its_highly_valued_homes(shared_data, ledger, report_on):
    ledger.run(shared_data / "kc_house_data.csv", target="price", id="id", date="date", splits=10)
    first, *others = headings_of_findings(report_on(ledger))
    assert first == "The most highly valued homes are badly covered."
    assert "Some intervals allow impossible prices." in others


def test_overall_coverage_on_random_splits_is_not_offered_as_evidence(ames):
    assert "Overall coverage is no evidence" in ames.first_screen
    assert "No filter for non-market sales was given" in ames.first_screen
    assert "promise is kept overall" not in ames.text
    assert "is not one property's chance" in ames.text
    assert "cannot establish fairness" in ames.text


def test_an_overconfident_vendor_is_shown_as_such(vendor):
    assert headings_of_findings(vendor)[0] == "The 68.27% promise is broken overall."
    assert "not shown to be blind" in vendor.first_screen
    assert "Fair lending needs a closer look" in vendor.first_screen
    assert "10 not valued and 5 with no range" in vendor.text
    assert "The FSD basis is 'value'" in vendor.text
    verdicts = {row[0]: row[1] for row in vendor.figure("All sales together").rows}
    assert verdicts["as supplied"] == "fails"
    assert verdicts["recalibrated, random splits"] == "holds"


def test_an_honest_vendor_is_not_accused(ledger, report_on):
    sales = vendor_sales(2000).assign(fsd=0.1)
    ledger.run(sales, **ROLES, valuation="value", fsd="fsd", valued_on="2022-01-01", splits=3)
    report = report_on(ledger)
    assert "No check fails" in report.first_screen
    assert "The 68.27% promise is kept overall." in report.first_screen
    assert "blind" not in report.first_screen


def test_a_valuation_alone_leads_with_the_ratio_study(roll):
    assert headings_of_findings(roll)[:2] == [
        "Valuations are too low overall.",
        "Cheaper homes are valued higher, for their price, than expensive ones.",
    ]
    assert "legal fraction of market value" in roll.first_screen
    assert "Give it as --assessment-level" in roll.text
    assert roll.headings.index("Ratio study") < roll.headings.index("The intervals themselves")
    assert ["statistic", "unadjusted_value"] in roll.figure("Level, uniformity and equity").fields
    assert "certifies compliance with no standard" in roll.text


def test_an_infinite_threshold_is_a_failure_and_not_full_coverage(tiny):
    assert headings_of_findings(tiny)[0] == "Some intervals are unbounded, and so say nothing."
    assert {row[3] for row in tiny.figure("Intervals and the prices that followed").rows} == {
        "unbounded"
    }
    assert not re.search(r"\b(nan|inf|infinity|none%|undefined)\b", tiny.html, re.IGNORECASE)
    assert "Every test over time. The sales have no dates" in tiny.text


def test_an_alarm_on_issued_intervals_comes_first(fitted):
    assert headings_of_findings(fitted)[0] == "The monitor has raised an alarm on intervals in use."
    assert fitted.figures[0].title == "Issued and settled"
    # The test's sales are dated in the past, so no interval was sealed before its sale.
    assert fitted.figures[0].rows[0][-2:] == ["200", "0"]
    assert "The rest are not shown to be blind" in fitted.text


def test_many_neighbourhoods_and_runs_stay_small_and_say_what_is_cut(several):
    assert several.path.stat().st_size < 2_000_000
    assert [row[0][0] for row in several.figures[0].rows] == ["1", "2", "3", "4"]
    assert several.text.index("Run 4: least squares") < several.text.index("side by side")
    assert "the first 3 runs named are given in full" in several.text
    assert re.search(r"This table is cut: it shows 4\d\d of 500 groups", several.text)
    assert "Coverage at other levels. This method keeps no scores" in several.text


@pytest.mark.parametrize("name", ["ames", "fitted", "vendor", "roll", "county", "tiny"])
def test_the_first_screen_has_no_flag_and_no_unexplained_abbreviation(name, request):
    screen = request.getfixturevalue(name).first_screen
    assert not re.search(r"--\w|avmledger |`|\bols\b", screen)
    abbreviations = set(re.findall(r"\b[A-Z]{3,}\d*\b", screen))
    assert abbreviations <= set(re.findall(r"The ([A-Z]+) \([a-z ]+\) is", screen))


def test_the_first_screen_names_the_worst_group(ames):
    [worst] = ames.ledger.sql(
        "from coverage_tests where dimension = 'neighbourhood' and regime = 'random' "
        "and verdict = 'fails' order by coverage limit 1"
    ).itertuples()
    assert f"fail. {worst.subgroup} ({percent(worst.coverage)} covered)" in ames.first_screen


def test_the_words_on_equity_give_the_two_ends_of_the_chart(roll, county):
    for report in (roll, county):
        low, *_, high = report.ledger.sql(report.figure("Ratio against value").sql)["median_ratio"]
        said = f"valued at {low:.0%} of their price, and the dearest at {high:.0%}."
        assert said in report.first_screen
    assert "Those in between" in county.first_screen


@pytest.mark.parametrize(
    ("leans", "ends", "verdict", "heading", "detail"),
    [
        ([True, True], (1.2, 0.9), "fails", "Cheaper homes are valued higher", "2 of the trade's"),
        ([False], (0.54, 0.9), "fails", "Cheaper homes are valued lower", "at 54% of their price"),
        ([True, False], (1.2, 0.9), "fails", "are not valued alike", "measures disagree"),
        ([True], (0.8, 0.9), "fails", "are not valued alike", "the two ends do not show that"),
        ([], (0.7, 1), "holds", "but not the very cheapest", "all in range"),
    ],
)
def test_no_direction_is_named_when_measures_conflict(leans, ends, verdict, heading, detail):
    measure = {"verdict": verdict, "is_binding": True, "is_outside": True}
    measures = [measure | {"is_regressive": lean} for lean in leans]
    bins = [{"median_ratio": ratio} for ratio in (ends[0], sum(ends) / 2, ends[1])]
    run = SimpleNamespace(homes="homes", ask=lambda name: SimpleNamespace(rows=bins))
    said = []

    def point(weight, verdict, heading, step, caller):
        said.extend([heading, " ".join(caller().split())])
        return ""

    screen = SimpleNamespace(fault=str, point=point)
    phrases.plain_ratio.equity(run, screen, measures or [measure | {"is_outside": False}])
    assert heading in said[0]
    assert detail in said[1]


@pytest.mark.parametrize("output", ["avmledger.duckdb", "missing/report.html"])
def test_the_command_refuses_a_bad_output(output, cli, ledger):
    ledger.run(made_up_sales(60), **ROLES, splits=1)
    assert output.partition("/")[0] in cli("report", "-o", output, expect=2).stderr
    assert ledger.verify()
