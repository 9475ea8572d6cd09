"""The quick way through regular text gives what the csv module gives."""

import csv
import io

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROLES, made_up_sales

from avmledger.data import delimited
from avmledger.data.cells import Packed
from avmledger.data.read import read_sales
from avmledger.data.regular import split_regular
from avmledger.workflows.dataset_rows import dataset_rows
from avmledger.workflows.options import FileOptions

USUAL = ["", "5", '"5"', " 5", '" 5"', "1.25", "Mühlfeld", "ü", "12345678", "123456789", ' "a b"']
CELLS = st.one_of(*[st.sampled_from(USUAL)] * 3, st.text(' ",\r\nab', max_size=4))


def cells_of(column):
    coded = column.unpack() if isinstance(column, Packed) else column
    return [coded.values[code] for code in coded.codes]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=4),
    st.sampled_from(["\n", "\r\n"]),
)
def test_it_agrees_with_the_csv_module_or_gives_up(rows, line_end):
    body = line_end.join(map(",".join, rows))
    found = split_regular(f"a,b,c{line_end}{body}".encode(), 2, ",", 3)
    if all(set(row) <= set(USUAL) and any(row) for row in rows):
        assert found is not None
    if found is not None:
        lines = io.StringIO(body.rstrip("\r\n"), newline=None)
        expected = list(csv.reader(lines, skipinitialspace=True, strict=True))
        assert [list(row) for row in zip(*map(cells_of, found[0]), strict=True)] == expected
        assert all(map(any, expected))


def test_a_large_file_reads_the_same_either_way(tmp_path, monkeypatch):
    sales = made_up_sales(4000)
    sales.loc[7, "price"] = np.nan
    text = sales.to_csv(index=False, sep=";", decimal=",", quoting=csv.QUOTE_NONNUMERIC)
    (tmp_path / "sales.csv").write_text(f"Sales of 2022\n\n{text}Total;;;;;1\n", newline="\r\n")
    taken = []

    def watched(*arguments):
        taken.append(split_regular(*arguments))
        return taken[-1]

    def fingerprint():
        options = FileOptions.given(ROLES).for_reading()
        return dataset_rows(read_sales(tmp_path / "sales.csv", options)).fingerprint

    monkeypatch.setattr(delimited, "split_regular", watched)
    quick = fingerprint()
    monkeypatch.setattr(delimited, "REGULAR_FROM_BYTES", 10**9)
    assert fingerprint() == quick
    assert [n_rows for _, n_rows in taken] == [4001]
