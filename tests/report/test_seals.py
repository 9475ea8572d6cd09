"""A filed report checks out under a later release, and a forged one does not."""

import gzip
import hashlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jinja2
import pytest
from ledger.samples import unpack_released
from support import made_up_sales, strict_json

import avmledger
from avmledger.errors import LedgerError
from avmledger.ledger import definitions, store
from avmledger.ledger.part import Part
from avmledger.ledger.part import stamp as stamped
from avmledger.report import page
from avmledger.report.comparison import write_comparison
from avmledger.report.evidence import seal, stamp
from avmledger.report.evidence.match import check_report

HOLDER = "import duckdb, sys; held = duckdb.connect(sys.argv[1], read_only=True); print(); input()"


@pytest.fixture(scope="module")
def compared(new_ledger):
    """A comparison's page is the quickest to make, and is sealed as any other is."""
    ledger = new_ledger()
    options = {"target": "price", "model": ["ols", "knn"], "grid": {"knn": {"n_neighbors": [3]}}}
    return ledger.compare(made_up_sales(60)[["area", "price"]], jobs=1, **options)


@pytest.fixture
def own(compared, ledger):
    shutil.copy(compared.file.path, ledger.file.path)
    return ledger


def written(ledger, when=None, name="filed.html"):
    path = ledger.file.path.with_name(name)
    write_comparison(ledger.file, 1, path, when)
    return path


def seal_on(path):
    return re.search('id="seal">(.*?)<', path.read_text("utf-8"))[1]


@pytest.fixture
def upgrade(monkeypatch):
    """To a release with another version and, unless told otherwise, another layout and rules."""
    environment = page.environment()

    def to_later_release(layout=True, rules=True):
        monkeypatch.setattr(stamp, "software", lambda: {"avmledger": "9.0"})
        if layout:
            loaders = [jinja2.DictLoader({"print.css": "/* New. */"}), environment.loader]
            monkeypatch.setattr(environment, "loader", jinja2.ChoiceLoader(loaders))
        if rules:
            monkeypatch.setattr(definitions, "fingerprint", lambda: "later")

    return to_later_release


def edit(path, compared):
    score = f"<td>{compared.models['test_score'][0]:.3f}</td>"
    text = path.read_text("utf-8")
    assert score in text
    path.write_bytes(text.replace(score, "<td>0.999</td>").encode())


def forge(path, ledger, release):
    """As someone would who can write the ledger, and knows how pages are hashed."""
    text = stamp.content(stamp.read_page(path)).replace(avmledger.__version__, release)
    row = {"sha256": stamp.digest(text), "form": "page", "shows_entry_no": 2, "release": release}
    with ledger.file.write() as writer:
        checkpoint = writer.append("report", stamped([Part.of_rows("stored_reports", [row])]))
    path.write_bytes(stamp.completed(text, checkpoint).encode())


def test_the_printed_seal_covers_the_page_as_the_format_says(own):
    path = written(own)
    [row] = own.sql("from reports").itertuples()
    assert seal_on(path) == row.checkpoint == own.verify().checkpoint
    text = path.read_text("utf-8")
    own_digest = re.search('avmledger-digest" content="(.*?)"', text)[1]
    for sha256, left_out in [(own_digest, [own_digest]), (row.sha256, [own_digest, seal_on(path)])]:
        hashed = re.sub("|".join(left_out), "", text)
        assert hashlib.sha256(hashed.encode()).hexdigest() == sha256


def test_writing_it_again_gives_the_same_bytes_and_no_entry(own):
    assert written(own).read_bytes() == written(own, name="again.html").read_bytes()
    assert list(own.sql("from entries")["kind"]) == ["definitions", "comparison", "report"]


def test_a_sealed_page_checks_out_under_a_later_release(own, compared, upgrade):
    path = written(own)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    upgrade()
    found = own.verify(seal_on(path), report=path)
    assert found.ok
    assert "just as it was sealed in entry 3" in found.notes[-2]
    assert re.search(r"Of the \d\d figures that both give, none differs", found.notes[-1])
    edit(path, compared)
    changed, cell = check_report(own.file, path).problems
    assert "changed after it was written" in changed
    assert "is '0.999' where this release gives" in cell


def test_an_unsealed_page_is_never_called_edited_by_a_later_release(own, compared, upgrade):
    path = written(own, "never")
    assert (seal_on(path), len(own.sql("from reports"))) == ("none", 0)
    upgrade(layout=False)
    assert check_report(own.file, path).notes == [f"{path} matches the ledger."]
    upgrade()
    found = own.verify(report=path)
    assert (bool(found), found.problems) == (False, [])
    assert "could not be fully checked" in found.unchecked[0]
    edit(path, compared)
    assert "changed after it was written" in check_report(own.file, path).problems[0]


def test_a_forged_seal_does_not_vouch_for_a_forged_page(own, compared, upgrade):
    path = written(own)
    kept = seal_on(path)
    edit(path, compared)
    forge(path, own, avmledger.__version__)
    assert "0.999" in check_report(own.file, path).problems[0]
    forge(path, own, "0.1.9")
    assert "which gives other figures" in check_report(own.file, path).unchecked[0]
    upgrade()
    assert "after every checkpoint" in check_report(own.file, path, [kept]).unchecked[0]


def test_a_page_cannot_borrow_anothers_seal(own, compared, upgrade):
    path = written(own)
    kept = seal_on(path)
    edit(path, compared)
    path.write_bytes(stamp.completed(stamp.content(stamp.read_page(path)), kept).encode())
    upgrade()
    assert "changed after it was written" in check_report(own.file, path, [kept]).problems[0]


def test_a_page_sealed_in_a_copy_matches_the_original(own, compared):
    matches, elsewhere = check_report(compared.file, written(own)).notes
    assert "matches the ledger" in matches
    assert "sealed in another copy" in elsewhere


@pytest.mark.parametrize(
    ("module", "name", "instead", "reason"),
    [
        (seal, "user_name", lambda: "an examiner", "Your login has written nothing"),
        (store, "is_writable", lambda path: False, "no permission to write"),
    ],
)
def test_a_ledger_that_is_not_ours_to_write_is_left_alone(
    module, name, instead, reason, own, monkeypatch, caplog
):
    monkeypatch.setattr(module, name, instead)
    before = own.file.path.read_bytes()
    path = written(own)
    assert own.file.path.read_bytes() == before
    assert (seal_on(path), reason in caplog.text) == ("none", True)
    assert own.verify(report=path)
    if module is store:
        with pytest.raises(LedgerError, match=reason):
            written(own, "always")
    else:
        assert seal_on(written(own, "always")).startswith("3:")


def test_another_process_that_reads_the_ledger_does_not_stop_a_report(own, monkeypatch, caplog):
    monkeypatch.setattr(seal, "_WAIT_SECONDS", 0.1)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, own.file.path], **pipes) as holder:
        holder.stdout.readline()
        path = written(own)
        holder.communicate(b"\n")
    assert seal_on(path) == "none"
    assert f"PID {holder.pid}" in caplog.text


def unpack_page(release, folder):
    packed = Path(__file__).with_name(f"written-by-{release}.html.gz").read_bytes()
    (folder / "filed.html").write_bytes(gzip.decompress(packed))
    return folder / "filed.html"


def test_a_page_that_a_release_sealed_checks_out_under_a_later_one(ledger, upgrade, tmp_path):
    """Release 0.2.0 wrote it from the ledger in format 2. Never regenerate it."""
    unpack_released(2, ledger)
    path = unpack_page("0.2.0", tmp_path)
    upgrade()
    found = ledger.verify(seal_on(path), report=path)
    assert (found.problems, found.unchecked) == ([], [])
    path.write_bytes(path.read_bytes().replace(b">fails<", b">holds<"))
    assert ledger.verify(report=path).problems


def test_a_page_of_the_first_release_is_checked_as_far_as_it_can_be(ledger, cli, tmp_path):
    """Release 0.1.0 wrote it from the ledger in format 1. Never regenerate it."""
    unpack_released(1, ledger)
    unpack_page("0.1.0", tmp_path)
    found = strict_json(cli("verify", "--report", "filed.html", "--json", expect=4))
    said = " ".join(found["unchecked"])
    assert (found["ok"], found["problems"]) == (False, [])
    assert "use avmledger 0.1.0" in said
    assert re.search(r"Of the \d{3} figures that both give", said)
    assert not re.search("edit|changed", said)
