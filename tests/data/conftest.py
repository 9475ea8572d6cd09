import csv
import io
import random
from datetime import date, timedelta

import numpy as np
import openpyxl
import pytest

from avmledger.data.options import ReadOptions
from avmledger.data.sales.read import read_sales

ROLES = {"target": "price", "id": ("parcel",), "date": "sold"}


@pytest.fixture
def rows():
    """A header and forty made-up sales."""
    draw = random.Random(0)
    return [["parcel", "sold", "district", "area", "rooms", "price"]] + [
        [
            f"{1000 + 37 * n:07}",
            date(2022, 1, 1) + timedelta(draw.randrange(700)),
            draw.choice(["Mühlfeld", "Centro", "Peña Alta"]),
            draw.randrange(120, 400) / 2,
            draw.randrange(1, 7),
            draw.randrange(150, 600) * 1000,
        ]
        for n in range(40)
    ]


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes or rows to a file; rows go to a workbook if the name says so."""

    def write(content, name="sales.csv", encoding="utf-8", **dialect):
        path = tmp_path / name
        if name.endswith(".xlsx") and not isinstance(content, bytes):
            book = openpyxl.Workbook()
            book.remove(book.active)
            sheets = content if isinstance(content, dict) else {"Sales": content}
            for title, sheet_rows in sheets.items():
                sheet = book.create_sheet(title)
                for row in sheet_rows:
                    sheet.append(row)
            book.save(path)
            return path
        if isinstance(content, list):
            text = io.StringIO()
            csv.writer(text, **dialect).writerows(content)
            content = text.getvalue()
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def read():
    """Reads with the usual roles, unless told otherwise."""
    return lambda source, **options: read_sales(source, ReadOptions(**ROLES | options))


@pytest.fixture
def assert_same():
    def check(found, expected):
        np.testing.assert_array_equal(found.price, expected.price)
        np.testing.assert_array_equal(found.sold_on, expected.sold_on)
        assert list(found.property_ids) == list(expected.property_ids)
        assert [name.lower() for name in found.features] == list(expected.features)
        for ours, theirs in zip(found.columns.values(), expected.columns.values(), strict=True):
            assert (ours.kind, ours.labels) == (theirs.kind, theirs.labels)
            np.testing.assert_array_equal(ours.values, theirs.values)

    return check


@pytest.fixture
def assert_clean(rows, save, read, assert_same):
    """Checks that sales equal those of `rows` as they were before the test changed them."""
    clean = read(save(rows, "clean.csv"))
    return lambda sales: assert_same(sales, clean)


@pytest.fixture
def excluded():
    return lambda sales: dict(
        zip(sales.excluded_rows.tolist(), sales.exclusion_reasons, strict=True)
    )
