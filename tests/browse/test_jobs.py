"""A reader's jobs, done by clicking in real Chromium."""

import csv
import os
from pathlib import Path

import pytest


@pytest.mark.parametrize("width", [1280, 390])
def test_a_reader_finds_her_own_answers(served, sales, new_page, width):
    if not os.environ.get("AVMLEDGER_AXE"):
        pytest.skip("set AVMLEDGER_AXE to the path of axe-core's axe.min.js")
    axe = Path(os.environ["AVMLEDGER_AXE"]).read_text("utf-8")
    before = served.ledger.file.path.read_bytes()
    # The pages' own policy is lifted, so that it cannot hide a script or a request.
    page, requests = new_page(viewport={"width": width, "height": 844}, bypass_csp=True), []
    page.on("request", lambda request: requests.append(request.url))

    def click(name, kind="a"):
        page.locator(f"{kind}:visible", has_text=name).first.click()
        page.wait_for_load_state()

    def look(is_audited=width < 600):
        assert page.locator("script, img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if is_audited:
            page.evaluate(axe)
            results = page.evaluate("axe.run({resultTypes: ['violations']})")
            assert "color-contrast" in {rule["id"] for rule in results["passes"]}
            serious = [r for r in results["violations"] if r["impact"] in ("serious", "critical")]
            assert [(rule["id"], rule["nodes"][0]["html"]) for rule in serious] == []
        return page.locator("main").inner_text()

    def find(text):
        page.locator("[type=search]").fill(text)
        click("Find", "button")

    # One postcode's verdict. The report's own tests put it through axe.
    page.goto(served.url)
    assert served.hostile in look()
    click("Run 2:")
    assert served.hostile in look(is_audited=False)
    click("By postcode")
    click("98039", "td a")
    assert page.locator("h1").inner_text() == "Postcode 98039"
    assert page.locator(".ruling .eyebrow").text_content() == "Verdict: fails"

    # Its misses, the farthest first.
    click("Misses")
    look(is_audited=False)
    own = sales[sales.postcode == "98039"]
    outside = (own.price - own.value).abs() - 0.1 * own.value
    missed = own.parcel[outside[outside > 0].sort_values(ascending=False).index].tolist()
    assert page.locator("tbody td:first-child").all_inner_texts() == missed[:100]
    assert f"of {len(missed)}" in page.locator("main").inner_text()

    click("No value")
    look()

    # One property, and why its interval is that wide: the vendor's, and then the audit's.
    find(served.hostile[:9])
    look()
    page.get_by_role("link", name=served.hostile, exact=True).click()
    assert page.locator("h1").inner_text() == f"Property {served.hostile}"
    text = look(is_audited=False)
    assert f"Why the interval is {0.2 * sales.value[8]:,.0f} wide" in text
    assert "the FSD that it stated, 10.0%" in text
    click("Run 1")
    [tested] = served.ledger.sql(
        "from intervals where run_id = 1 order by sale_no, split_no limit 1"
    ).itertuples()
    find(tested.property_id)
    click(f"Split {tested.split_no}")
    text = look(is_audited=True)
    assert f"Why the interval is {tested.upper_bound - tested.lower_bound:,.0f} wide" in text
    assert "The k-th smallest is q" in text and served.hostile in text

    # A question from the cookbook, and then a query of her own, downloaded.
    click("SQL")
    click("Which calibration sale set q?")
    assert page.locator("tbody tr").count() == 4  # The issued intervals have a split too.
    look()
    page.get_by_role("textbox").fill("from sales where dataset_id = 1 order by sale_no")
    click("Run", "button")
    assert served.hostile in look(is_audited=False)
    with page.expect_download() as started:
        page.get_by_role("button", name="Download CSV").click()
    with Path(started.value.path()).open(encoding="utf-8-sig", newline="") as file:
        ids = [row["property_id"] for row in csv.DictReader(file)]
    assert ids == sales.parcel.replace(served.hostile, f"'{served.hostile}").tolist()

    assert [url for url in requests if not url.startswith(served.url)] == []
    assert served.ledger.file.path.read_bytes() == before
