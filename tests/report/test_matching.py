"""A report is a function of its ledger, and `verify --report` holds it to that."""

import duckdb
import pytest
from support import ROLES, made_up_sales, strict_json

from avmledger.errors import InputError, LedgerError
from avmledger.report import keeping, snapshot
from avmledger.report.evidence.match import check_report


def report_problems(ledger, path):
    found = check_report(ledger, path)
    assert found.unchecked == []
    return found.problems


def altered(report, folder, *changes):
    html = report.html
    for old, new in changes:
        assert old in html
        html = html.replace(old, new, 1)
    path = folder / "altered.html"
    path.write_bytes(html.encode())
    return path


def test_another_process_writes_the_same_bytes_despite_a_replaced_view(vendor, cli, tmp_path):
    ledger = vendor.copy_ledger(tmp_path).file.path
    with duckdb.connect(ledger) as client:
        client.execute("create or replace view findings as select 'holds' as verdict")
    written = strict_json(cli("report", "--ledger", ledger, "--json"))
    assert written["path"] == str(tmp_path / "report.html")
    assert written["run_ids"] == [1]
    assert (tmp_path / "report.html").read_bytes() == vendor.path.read_bytes()


def test_a_report_still_matches_after_later_entries(fitted, tmp_path):
    ledger = fitted.copy_ledger(tmp_path)
    ledger.signoff(decision="reject")
    ledger.value(recalibrate=True)
    ledger.run(made_up_sales(60), **ROLES, splits=1)
    assert report_problems(ledger.file, fitted.path) == []


def test_converted_line_ends_still_match(tiny, cli, tmp_path):
    (tmp_path / "mailed.html").write_bytes(tiny.html.replace("\n", "\r\n").encode())
    done = cli("verify", "--ledger", tiny.ledger.file.path, "--report", "mailed.html")
    assert "mailed.html matches the ledger" in done.stdout


def test_an_edited_number_is_found_and_placed(tiny, cli, tmp_path):
    path = altered(tiny, tmp_path, ("Used</td><td>14<", "Used</td><td>41<"))
    done = cli("verify", "--ledger", tiny.ledger.file.path, "--report", path, expect=1)
    assert "under 'Every row accounted for', has 'Used 41' where the ledger gives 'Used 14'" in (
        done.stdout
    )


def test_an_edited_chart_is_found(tiny, tmp_path):
    path = altered(tiny, tmp_path, ("scale(", "scale(1"))
    [problem] = report_problems(tiny.ledger.file, path)
    assert "scale(1" in problem


def test_a_report_from_another_ledger_does_not_match(tiny, roll):
    [problem] = report_problems(roll.ledger.file, tiny.path)
    assert "not made from this ledger's history" in problem


@pytest.mark.parametrize(
    "content", [None, b"<p>Minutes</p>", b"\xff\x00", b'<meta name="avmledger-page" content="[]">']
)
def test_a_file_that_is_no_report_is_refused(content, tiny, tmp_path):
    path = tmp_path / "other.html"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=r"other\.html"):
        report_problems(tiny.ledger.file, path)


def test_changed_rows_get_no_report(tiny, tmp_path):
    ledger = tiny.copy_ledger(tmp_path)
    with duckdb.connect(ledger.file.path) as client:
        client.execute("update stored_intervals set price = price + 1")
    with pytest.raises(LedgerError, match="avmledger verify"):
        ledger.report(tmp_path / "report.html")
    assert not (tmp_path / "report.html").exists()


def test_an_unknown_run_is_refused(tiny, tmp_path):
    with pytest.raises(InputError, match="no run 7"):
        tiny.ledger.report(tmp_path / "report.html", [1, 7])


def test_a_large_ledgers_way_of_working_gives_the_same_page(vendor, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "_FEW_ROWS", 0)
    monkeypatch.setattr(keeping, "_SALES_AT_A_TIME", 700)
    path = vendor.copy_ledger(tmp_path).report(tmp_path / "report.html")
    assert path.read_bytes() == vendor.path.read_bytes()
