"""What the report's templates and queries promise to those who add to them."""

import re
from pathlib import Path

import jinja2
import pytest
from support import ROLES, made_up_sales

import avmledger
from avmledger import templating
from avmledger.report import ranking
from avmledger.templating import topics

TEMPLATES = Path(avmledger.__file__).parent / "templates"
NEW_TOPIC = """
{% macro first_screen(run, screen) %}
  {% call screen.ruling("void") %}The <roof> leaks.{% endcall %}
  {% call screen.point("void", "fails", "Rain gets in.", "Call `a roofer`.") %}
    It does so in run {{ run.run_id }}.
  {% endcall %}
{% endmacro %}
"""


@pytest.fixture
def new_topic(tmp_path, monkeypatch):
    (tmp_path / "topics").mkdir()
    (tmp_path / "topics" / "roof.j2").write_text(NEW_TOPIC)
    environment = templating.text_environment()
    loaders = [environment.loader, jinja2.FileSystemLoader(tmp_path)]
    monkeypatch.setattr(environment, "loader", jinja2.ChoiceLoader(loaders))
    monkeypatch.setattr(ranking, "topic_names", ranking.topic_names.__wrapped__)


def test_a_new_topic_needs_only_its_template(new_topic, tiny, report_on, tmp_path):
    report = report_on(tiny.copy_ledger(tmp_path))
    assert "Verdict: fails The <roof> leaks." in report.first_screen
    assert "Rain gets in. It does so in run 1." in report.first_screen
    assert "Rain" not in tiny.first_screen


def test_every_query_is_asked_for():
    sources = [*TEMPLATES.rglob("*.*"), *(TEMPLATES.parent / "report").glob("*.py")]
    text = "".join(path.read_text("utf-8") for path in sources)
    queries = (TEMPLATES.parent / "sql" / "queries" / "report").glob("*/*.sql")
    names = [f"{path.parent.name}/{path.stem}" for path in queries]
    assert names
    assert [name for name in names if f'{name}"' not in text] == []


@pytest.mark.parametrize("name", ["ames", "tiny"])
def test_a_band_is_worded_from_its_edges_as_it_is_labelled(name, request):
    bands = request.getfixturevalue(name).ledger.sql(
        "select subgroup, above, up_to from subgroups where kind = 'value_band'"
    )
    rows = bands.astype(object).where(bands.notna(), None).to_dict("records")
    assert len(rows) >= 2
    for band in rows:
        assert band["subgroup"].endswith(f" ({topics.coverage.edges(band)})")


def test_backticks_and_control_characters_in_a_name_stay_text(ledger, report_on):
    sales = made_up_sales(300).rename(columns={"district": "`zone`"})
    sales["`zone`"] = sales["`zone`"].replace("North", "No\x01rth")
    sales.loc[sales["`zone`"] == "No\x01rth", "price"] *= sales["rooms"] / 4
    ledger.run(sales, **ROLES, group=["`zone`"], splits=2)
    report = report_on(ledger)
    assert re.search(r"Sales were grouped by [^.]*`zone`", report.text)
    assert r"`zone` No\x01rth" in report.figure("The weakest groups").rows[0][0]
