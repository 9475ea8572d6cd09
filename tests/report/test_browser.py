"""Reports in real Chromium."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

DESK, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
PAPER = {"width": 680, "height": 1000}  # A4, within its margins.
FAILURES_IN_VIEW = """[...document.querySelectorAll('td.fails:not(.aside), #run-1-whole .fails')]
    .filter(e => e.checkVisibility() && e.getBoundingClientRect().right <= innerWidth + 1)
    .filter(e => e.closest('.groups') || !e.closest('tr').innerText.includes('does not count'))
    .map(e => e.closest('[id]').id)"""
VERDICTS_OUT_OF_VIEW = """[...document.querySelectorAll('td .badge')]
    .filter(e => e.checkVisibility() && e.getBoundingClientRect().right > innerWidth + 1)
    .map(e => e.closest('tr').innerText)"""
UNFOLD = "document.querySelectorAll('details').forEach(details => details.open = true)"


def test_a_hostile_name_is_text_and_nothing_is_fetched(fitted, hostile, new_page):
    # The page's own policy is lifted, so that it cannot hide a script or a request.
    page, requests, dialogs = new_page(bypass_csp=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
    page.goto(fitted.path.as_uri())
    assert requests == [fitted.path.as_uri()]
    assert dialogs == []
    assert page.locator("script").count() == 0
    for place in (".findings b", "td", ".labels span"):
        assert page.locator(f"{place}:visible", has_text=hostile).count() > 0, place


def test_the_page_is_complete_without_javascript(fitted, new_page):
    page = new_page(java_script_enabled=False)
    page.goto(fitted.path.as_uri())
    assert page.locator(".plot:visible").count() == fitted.html.count('class="plot"') >= 8
    assert page.locator("details pre:visible").count() == 0
    page.get_by_text("SQL for these findings").click()
    assert page.locator("details pre:visible").inner_text() == fitted.findings_sql


@pytest.mark.parametrize("name", ["fitted", "vendor", "several"])
def test_a_phone_needs_no_sideways_scroll(name, request, new_page):
    page = new_page(viewport=PHONE)
    page.goto(request.getfixturevalue(name).path.as_uri())
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_topics_the_worst_groups_and_the_next_step_are_on_the_first_screen(ames, new_page):
    page = new_page(viewport=DESK)
    page.goto(ames.path.as_uri())
    for part in (".ruling", ".topics", ".worst", ".next"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("viewport", [DESK, PHONE])
def test_one_postcodes_verdict_is_found_by_clicking(viewport, county, new_page):
    page = new_page(viewport=viewport, java_script_enabled=False)
    page.goto(county.path.as_uri())
    judged = county.judged[1].query("dimension == 'postcode'")
    [worst] = judged.query("worst_no == 1").itertuples()
    page.locator(".worst").get_by_role("link", name=worst.subgroup).click()
    row = page.locator("tr:target")
    for part in (worst.subgroup, "fails", f"{worst.estimate:.1%}"):
        expect(row.get_by_text(part)).to_be_in_viewport(ratio=1)

    back = page.locator("section", has=row).get_by_role("link", name="Contents")
    expect(back).to_be_in_viewport(ratio=1)
    back.click()
    expect(link := page.locator("nav").get_by_role("link", name="By postcode")).to_be_in_viewport()
    link.click()
    expect(page.get_by_role("heading", name="By postcode", exact=True)).to_be_in_viewport()
    mine = judged.query("verdict != 'fails'").iloc[-1]
    row = page.locator("section:target tr", has_text=mine["subgroup"])
    row.scroll_into_view_if_needed()
    expect(row.locator(".badge")).to_have_text(mine["verdict"])
    expect(row.locator("[data-label]").first).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("name", ["county", "fitted", "vendor"])
def test_every_failure_that_counts_is_in_view_and_on_paper(name, request, new_page):
    report = request.getfixturevalue(name)
    failing = report.judged[0].query("verdict == 'fails' and is_binding")["subgroup_no"]
    expected = sorted(f"run-1-group-{no}" if no else "run-1-whole" for no in failing)
    assert len(set(expected)) >= 3
    page = new_page()
    page.goto(report.path.as_uri())
    for media, viewport in [("screen", DESK), ("screen", PHONE), ("print", PAPER)]:
        page.emulate_media(media=media)
        page.set_viewport_size(viewport)
        assert sorted(page.evaluate(FAILURES_IN_VIEW)) == expected, (media, viewport)
        assert page.evaluate(VERDICTS_OUT_OF_VIEW) == [], (media, viewport)


@pytest.mark.parametrize(("name", "viewport"), [("fitted", PHONE), ("vendor", DESK)])
def test_axe_finds_no_serious_violation(name, viewport, request, new_page):
    if not os.environ.get("AVMLEDGER_AXE"):
        pytest.skip("set AVMLEDGER_AXE to the path of axe-core's axe.min.js")
    page = new_page(viewport=viewport)
    page.goto(request.getfixturevalue(name).path.as_uri())
    page.evaluate(Path(os.environ["AVMLEDGER_AXE"]).read_text("utf-8"))
    results = page.evaluate("axe.run({resultTypes: ['violations']})")
    assert "color-contrast" in {rule["id"] for rule in results["passes"]}
    serious = [rule for rule in results["violations"] if rule["impact"] in ("serious", "critical")]
    assert [(rule["id"], rule["nodes"][0]["html"]) for rule in serious] == []
