"""Reports on made-up sales, each written once and shared. Tests copy a ledger to change it."""

import shutil
from dataclasses import dataclass, field
from functools import cached_property
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROLES, made_up_sales, vendor_sales

import avmledger
from avmledger.arrays import DAY
from avmledger.ledger.judgement import keep_findings
from avmledger.ledger.reader import Row

HOSTILE = "<script>alert(1)</script>"


@dataclass
class Printed:
    """A figure as the page shows it."""

    title: str = ""
    sql: str = ""
    fields: list = field(default_factory=list)
    rows: list = field(default_factory=list)


class PageParser(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.figures, self.summaries, self.headings, self.words = [], [], [], []
        self._starts, self._figure = {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self._starts[tag] = len(self.words)
        if tag == "section":
            self._is_summary = attributes.get("class") == "summary"
        elif tag == "figure":
            self._figure = Printed()
        elif tag == "th":
            self._figure.fields.append(attributes["data-fields"].split())
        elif tag == "tr" and self._figure.fields:
            self._figure.rows.append([])

    def handle_data(self, data):
        self.words.append(data)

    def handle_endtag(self, tag):
        text = "".join(self.words[self._starts.get(tag, 0) :])
        if tag == "figure":
            self.figures.append(self._figure)
            self._figure = None
        elif tag == "h2":
            self.headings.append(text)
        elif tag == "h3" and self._figure:
            self._figure.title = text
        elif tag == "td":
            self._figure.rows[-1].append(text)
        elif tag == "pre" and self._figure:
            self._figure.sql = text
        elif tag == "pre" and self._is_summary:
            screen = "".join(self.words[self._starts["section"] : self._starts["details"]])
            self.summaries.append((" ".join(screen.split()), text))


class Report:
    def __init__(self, ledger, runs=()):
        self.ledger = ledger
        self.path = ledger.report(ledger.file.path.with_suffix(".html"), runs)
        self.html = self.path.read_text("utf-8")
        page = PageParser(self.html)
        self.figures, self.headings = page.figures, page.headings
        self.first_screen, self.findings_sql = page.summaries[0]
        self.text = " ".join("".join(page.words).split())

    def figure(self, title):
        return next(figure for figure in self.figures if figure.title == title)

    @cached_property
    def judged(self):
        """`findings` and `group_verdicts`, worked out once for all the tests."""
        with self.ledger.file.read() as reader:
            keep_findings(reader, [1])
            views = ("findings", "group_verdicts")
            return [pd.DataFrame(reader.select(Row, view, "subgroup_no")) for view in views]

    def copy_ledger(self, folder):
        return avmledger.Ledger(
            shutil.copy(self.ledger.file.path, Path(folder, "avmledger.duckdb"))
        )


@pytest.fixture(scope="session")
def report_on():
    return Report


@pytest.fixture(scope="session")
def new_ledger(tmp_path_factory):
    return lambda: avmledger.Ledger(tmp_path_factory.mktemp("report") / "avmledger.duckdb")


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def ames(new_ledger):
    ledger = new_ledger()
    ledger.run("ames", splits=20)
    return Report(ledger)


@pytest.fixture(scope="session")
def fitted(new_ledger):
    """A district with a hostile name is badly covered, and issued intervals meet a boom."""
    sales, generator = made_up_sales(900), np.random.default_rng(1)
    is_odd = np.arange(len(sales)) % 9 == 0
    sales.loc[is_odd, "district"] = HOSTILE
    sales.loc[is_odd, "price"] += generator.normal(0, 90_000, is_odd.sum()).round()
    sales["parcel"] = "-lot '" + sales["parcel"]
    sales["X5 latitude"] = generator.uniform(47.2, 47.4, len(sales))
    sales["lng"] = generator.uniform(-122.4, -122.1, len(sales))
    ledger = new_ledger()
    ledger.run(sales[:700], **ROLES, group=["district"], splits=5)
    later = sales[700:].assign(day="2023-01-01", price=sales["price"] * 1.3)
    ledger.value(later.drop(columns=["price", "sold"]), date="day")
    ledger.settle(later.assign(sold=np.datetime64("2023-01-02") + np.arange(200) // 2 * DAY))
    ledger.signoff(decision="conditional", reviewer=HOSTILE, note=f"See {HOSTILE}")
    return Report(ledger)


@pytest.fixture(scope="session")
def vendor(new_ledger, tmp_path_factory):
    """Its errors are larger than it states, and it undervalues one group of tracts."""
    sales = vendor_sales(1500, noise=0.14)
    sales["fsd"] = np.resize([0.06, 0.09, 0.12], len(sales))
    sales["tract"] = np.arange(len(sales)) % 40
    sales["price"] *= np.where(sales["tract"] < 10, 1.15, 1)
    sales.loc[:9, "value"] = None
    sales.loc[10:14, "fsd"] = None
    tracts = tmp_path_factory.mktemp("tracts") / "tracts.csv"
    shares = pd.DataFrame({"tract": range(40), "minority": [80] * 10 + [10] * 30})
    shares.to_csv(tracts, index=False)
    ledger = new_ledger()
    joined = {"join": tracts, "on": "tract", "group": ["minority:50"]}
    ledger.run(sales, **ROLES, **joined, valuation="value", fsd="fsd", splits=3)
    return Report(ledger)


@pytest.fixture(scope="session")
def roll(new_ledger):
    """Assessments with no ranges, at about 40% of value, that favour expensive homes."""
    sales = vendor_sales(600)
    sales["assessed"] = (2.64 * sales["value"] ** 0.85).round()
    ledger = new_ledger()
    timing = {"valued_on": "2022-01-01", "time_adjust": True}
    ledger.run(sales, **ROLES, **timing, valuation="assessed", splits=3)
    return Report(ledger)


@pytest.fixture(scope="session")
def county(tmp_path_factory):
    """A roll on 24 postcodes, in a ledger with a name of its own. A third are valued too low, and a
    quarter too unevenly. Middling homes are valued highest."""
    sales = vendor_sales(2400, noise=0.08).drop(columns="sold")
    place, size = np.arange(len(sales)) % 24, np.log(sales["value"]) - 12.6
    sales["postcode"] = [f"Q{number} 1AA" for number in place + 10]
    noise = np.random.default_rng(2).lognormal(0, np.where(place % 4, 0.03, 0.35))
    hump = np.exp(0.12 * size - 0.35 * size**2)
    sales["assessed"] = (sales["value"] * np.where(place % 3, 1.05, 0.7) * noise * hump).round()
    ledger = avmledger.Ledger(tmp_path_factory.mktemp("county") / "county roll.duckdb")
    ledger.run(sales, target="price", id="parcel", valuation="assessed", group="postcode", splits=1)
    return Report(ledger)


@pytest.fixture(scope="session")
def tiny(new_ledger):
    """Too few sales for a finite threshold, with no dates and one split."""
    ledger = new_ledger()
    ledger.run(made_up_sales(14)[["area", "price"]], target="price", splits=1)
    return Report(ledger)


@pytest.fixture(scope="session")
def several(new_ledger):
    """Four runs over 500 neighbourhoods, which is more than a report gives in full."""
    sales = made_up_sales(3000)
    sales["neighbourhood"] = [f"Neighbourhood number {n % 500}" for n in range(len(sales))]
    options = {"group": ["neighbourhood"], "feature": ["area", "rooms", "district"], "splits": 4}
    ledger = new_ledger()
    ledger.run_all(sales, **ROLES, **options, method=["absolute", "cv-plus"])
    ledger.run(sales, **ROLES, **options, calibrate_by="neighbourhood")
    ledger.run(sales, **ROLES, **options, method="log")
    return Report(ledger, [1, 2, 3, 4])
