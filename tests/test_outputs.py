"""An output replaces only our own earlier output, unless it is forced to."""

import pytest
from support import ROLES, made_up_sales

from avmledger import InputError

QUERY = "select run_id from runs"


@pytest.fixture
def recorded(ledger):
    ledger.run(made_up_sales(60), **ROLES, splits=1)
    return ledger


def test_a_forgotten_file_of_sales_is_not_overwritten(cli, tmp_path):
    (tmp_path / "sales.csv").write_text("price\n1\n")
    for words in (["--target", "price"], ["--force"]):
        cli("run", "--report", "sales.csv", *words, expect=2)
    assert "needs the file" in cli("run", "--target", "price", expect=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["price\n1\n"]


@pytest.mark.parametrize("words", ["roll.xls", "roll", "roll.csv --format json", "link.csv"])
def test_a_query_needs_an_ending_that_suits_it(cli, recorded, tmp_path, words):
    (tmp_path / "link.csv").symlink_to("roll.xlsx")
    assert "must end in" in cli("sql", QUERY, "--force", "-o", *words.split(), expect=2).stderr


def test_a_strangers_file_needs_force_and_our_own_does_not(cli, recorded, tmp_path):
    out = tmp_path / "out.csv"
    out.write_text("run_id\nmy own notes\n")
    out.chmod(0o640)
    assert "--force" in cli("sql", QUERY, "-o", out, expect=2).stderr
    cli("sql", QUERY, "-o", out, "--force")
    cli("sql", "select 2 as two", "-o", out)
    assert (out.read_text(), out.stat().st_mode & 0o777) == ("two\n2\n", 0o640)
    out.write_text("two\n2\nedited\n")
    cli("sql", QUERY, "-o", out, expect=2)


def test_intervals_are_known_by_their_header_and_refused_before_sealing(recorded, tmp_path):
    listings, out = made_up_sales(20, seed=1), tmp_path / "intervals.csv"
    out.write_text("parcel,owner\n")
    with pytest.raises(InputError, match="--force"):
        recorded.value(listings, output=out)
    assert recorded.sql("from valuations").empty
    recorded.value(listings, output=tmp_path / "first.csv")
    (tmp_path / "first.csv").replace(out)
    recorded.value(listings[:3], output=out)
    assert len(out.read_text().splitlines()) == 4


def test_a_report_is_known_by_its_stamp(recorded, tmp_path):
    page = tmp_path / "index.html"
    page.write_text("<h1>Our site</h1>")
    with pytest.raises(InputError, match="--force"):
        recorded.report(page)
    recorded.report(tmp_path / "elsewhere.html").replace(page)
    assert recorded.report(page) == page
