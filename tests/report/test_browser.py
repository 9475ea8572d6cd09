"""Reports in real Chromium."""

import os
from pathlib import Path

import pytest

PHONE = {"width": 390, "height": 844}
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
    assert page.locator("pre:visible").count() == 0
    page.get_by_text("SQL for these findings").click()
    assert page.locator("pre:visible").inner_text() == fitted.findings_sql


@pytest.mark.parametrize("name", ["fitted", "vendor", "several"])
def test_a_phone_needs_no_sideways_scroll(name, request, new_page):
    page = new_page(viewport=PHONE)
    page.goto(request.getfixturevalue(name).path.as_uri())
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_next_step_is_on_the_first_screen(ames, new_page):
    page = new_page(viewport={"width": 1366, "height": 768})
    page.goto(ames.path.as_uri())
    box = page.locator(".next").bounding_box()
    assert box["y"] + box["height"] <= 768


@pytest.mark.parametrize(("name", "viewport"), [("fitted", PHONE), ("vendor", None)])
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
