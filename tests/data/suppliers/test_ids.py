import numpy as np
import pytest

from avmledger.data.suppliers.ids import PropertyIndex
from avmledger.errors import InputError


def find(ours, theirs):
    index = PropertyIndex(np.array(ours, dtype=object))
    return index.find(np.array(theirs, dtype=object), "v.csv").tolist()


@pytest.mark.parametrize(
    "written", ["r-012-0050", "R 12 50", "R0120050", "r120050", "R.012.0050 ", "R_012/0050"]
)
def test_an_id_is_found_however_it_is_written(written):
    assert find(["R-012-0005", "R-012-0050", "R-012-0500"], [written, None, "-"]) == [1, -1, -1]


def test_zeros_within_a_number_count():
    assert find(["1005", "15", "105", "0"], ["00105", "015", "10005", "000"]) == [2, 1, -1, 3]


def test_ids_that_differ_only_in_punctuation_stay_apart_when_both_files_punctuate():
    assert find(["12-345", "123-45"], ["123.45", "12.345"]) == [1, 0]
    assert find(["12-345", "7-1"], ["7-1", "123-45"]) == [1, -1]


@pytest.mark.parametrize(
    ("ours", "theirs", "message"),
    [
        (["12-345", "123-45"], ["12345"], "could be the sales' '12-345' or '123-45'"),
        (["12345"], ["12-345", "123-45"], "could both be the sales' '12345'"),
        ([*"abcdefgh"], ["a", *"1234567"], "Only 1 of the 8 ids.* such as '1'"),
        (["a"], [None], "no ids in v.csv"),
    ],
)
def test_a_doubtful_match_is_refused(ours, theirs, message):
    with pytest.raises(InputError, match=message):
        find(ours, theirs)
