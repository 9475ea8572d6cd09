import hashlib
import io
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from avmledger.data import references
from avmledger.data.options import ReadOptions
from avmledger.data.sales.read import read_sales
from avmledger.errors import InputError

SINDIAN = references.REFERENCES["sindian"]
HEADER = ["No", SINDIAN.date, "X3 distance to the nearest MRT station", SINDIAN.target]
CSV = f"{','.join(HEADER)}\r\n1,2013.25,84.5,30.0\r\n2,2013.0,1500.0,42.2\r\n".encode()


def sha256(data):
    return hashlib.sha256(data).hexdigest()


@pytest.fixture
def published(tmp_path, monkeypatch, save):
    """The path of a small stand-in for Sindian's archive, which a loopback server offers."""
    book = save([HEADER, [1, 2013.25, 84.5, 30], [2, 2013, 1500, 42.2]], "book.xlsx")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.write(book, SINDIAN.archive.workbook)
    (tmp_path / "site").mkdir()
    path = save(packed.getvalue(), "site/data.zip")
    handler = partial(SimpleHTTPRequestHandler, directory=path.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/data.zip"
        archive = replace(SINDIAN.archive, url=url, sha256=sha256(packed.getvalue()))
        stand_in = replace(SINDIAN, sha256=sha256(CSV), archive=archive)
        monkeypatch.setitem(references.REFERENCES, "sindian", stand_in)
        monkeypatch.setenv("AVMLEDGER_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("AVMLEDGER_DATA", raising=False)
        monkeypatch.delenv("AVMLEDGER_MIRROR", raising=False)
        yield path
        server.shutdown()


def test_ames_is_bundled_with_its_roles():
    sales = read_sales("ames", ReadOptions())
    assert (len(sales), sales.price.sum(), len(sales.excluded_rows)) == (2930, 529_732_456, 0)
    assert (str(sales.sold_on.min()), str(sales.sold_on.max())) == ("2006-01-01", "2010-07-01")
    assert len(sales.features) == 19
    assert {"latitude", "longitude"} < set(sales.features)
    assert sales.default_groups == ("neighbourhood", "building_type")
    assert "De Cock" in sales.credit


def test_default_groups_are_kept_beside_named_features():
    sales = read_sales("ames", ReadOptions(feature=("Living_Area",)))
    assert set(sales.columns) == {"sold", "price", "living_area", *sales.default_groups}


def test_a_copy_is_the_dataset_and_a_changed_one_is_refused(save):
    data = Path(references.__file__).with_name("ames.csv").read_bytes()
    assert read_sales(save(data, "copy.txt"), ReadOptions()).name == "ames"
    changed = data.replace(b"215000", b"215001", 1)
    with pytest.raises(InputError, match=f"{sha256(changed)}.*{sha256(data)}"):
        read_sales(save(changed, "ames.csv"), ReadOptions())
    assert read_sales(save(changed, "ames.csv"), ReadOptions(target="price")).credit is None


def test_a_download_is_verified_and_cached(published):
    sales = read_sales("sindian", ReadOptions())
    assert (sales.price.tolist(), sales.sha256) == ([30, 42.2], sha256(CSV))
    assert read_sales(published, ReadOptions()).sha256 == sales.sha256
    published.unlink()
    assert read_sales("sindian", ReadOptions()).sha256 == sales.sha256


def test_a_mirror_serves_instead_of_the_publisher(published, monkeypatch):
    (published.parent / "mirror").mkdir()
    published.rename(published.parent / "mirror" / published.name)
    site = references.REFERENCES["sindian"].archive.url.removesuffix(published.name)
    monkeypatch.setenv("AVMLEDGER_MIRROR", f"{site}mirror/")
    assert len(read_sales("sindian", ReadOptions())) == 2


def test_a_changed_download_is_refused_and_not_cached(published, tmp_path):
    original = published.read_bytes()
    published.write_bytes(original + b"x")
    with pytest.raises(InputError) as refusal:
        read_sales("sindian", ReadOptions())
    assert sha256(original) in str(refusal.value)
    assert sha256(original + b"x") in str(refusal.value)
    assert not list((tmp_path / "cache").iterdir())


def test_with_no_download_the_message_says_what_to_do(published, tmp_path):
    published.unlink()
    with pytest.raises(
        InputError, match=r"Get http.*data.zip.*AVMLEDGER_DATA.*run ames"
    ) as refusal:
        read_sales("sindian", ReadOptions())
    assert str(tmp_path / "cache") in str(refusal.value)


def test_a_local_copy_serves_unless_a_byte_differs(published, save, monkeypatch, tmp_path):
    published.unlink()
    monkeypatch.setenv("AVMLEDGER_DATA", str(tmp_path))
    save(CSV, "sindian.csv")
    assert len(read_sales("sindian", ReadOptions())) == 2
    changed = CSV.replace(b"42.2", b"42.3")
    save(changed, "sindian.csv")
    with pytest.raises(InputError, match=f"{sha256(changed)}.*{sha256(CSV)}"):
        read_sales("sindian", ReadOptions())


def test_the_real_workbook_converts_to_the_real_hash(shared_data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.write(shared_data / "sindian.xlsx", SINDIAN.archive.workbook)
    assert sha256(references._as_csv(packed.getvalue(), SINDIAN.archive)) == SINDIAN.sha256
