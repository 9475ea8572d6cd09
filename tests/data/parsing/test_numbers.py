import math
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avmledger.data.cells import Coded, UnclearCell, factorize
from avmledger.data.parsing.numbers import MarkHints, read_numbers
from avmledger.errors import InputError

quick = settings(derandomize=True, deadline=None, max_examples=200)
NAN = math.nan


def numbers(cells, *, is_amount=False, **hints):
    return read_numbers(Coded(*factorize(cells)), MarkHints(**hints), is_amount=is_amount)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12", "-0.5"], [1234.5, 12, -0.5]),
        (["1.234,5", "1.234", "12"], [1234.5, 1234, 12]),
        (["1 234,5", "1\u00a0234", "−2"], [1234.5, 1234, -2]),
        (["1'234.50", "12,34,567"], [1234.5, 1234567]),
        (["€ 211.000", "305.000 EUR", "99.500,-"], [211000, 305000, 99500]),
        (["$211,000", "-$5", "($1,000)", "US$ 7"], [211000, -5, -1000, 7]),
        (["2.11000e+05", "1E3"], [211000, 1000]),
        (["1.2M", "250k", "$1.15 million", "35万"], [1_200_000, 250_000, 1_150_000, 350_000]),
        (["12%", "7.5 %", "0.1", "12"], [0.12, 0.075, 0.1, NAN]),
        (["PKR 1.28 Crore", "PKR 95 Lakh"], [12_800_000, 9_500_000]),
        (["KES 5,500,000", "7000000 KES"], [5_500_000, 7_000_000]),
        (["２１１０００"], [211000]),
        ([1.234, "2,5", 7], [1.234, 2.5, 7]),
        (["5", "250000+", "POA", "about 7", "2-3", "10²", "1_0", "7 obo"], [5, *[NAN] * 7]),
        (["5", "inf", "1e999", "1,23,4", "--5", "2022-01-13"], [5, *[NAN] * 5]),
    ],
    ids=str,
)
def test_amounts(cells, expected):
    np.testing.assert_array_equal(numbers(cells, is_amount=True).values, expected)


def test_a_feature_has_one_unit_and_counts_its_strays():
    parsed = numbers(["131,5 m²", "80 m2", "75 sqm", "90", "2 acres", "n/a", "", "#DIV/0!"])
    np.testing.assert_array_equal(parsed.values, [131.5, 80, 75, 90, NAN, NAN, NAN, NAN])
    assert np.flatnonzero(parsed.is_stray).tolist() == [4, 7]
    assert parsed.form == "decimal comma, in m²"


@pytest.mark.parametrize(
    "cells", [["1 room", "2 rooms", "5 rooms"], ["1 pokój", "2 pokoje", "5 pokoi"]], ids=str
)
def test_the_forms_of_a_word_are_one_unit(cells):
    np.testing.assert_array_equal(numbers([*cells, "9 acres"]).values, [1, 2, 5, NAN])


def test_five_plus_is_five():
    assert numbers(["4", "5+"]).values.tolist() == [4, 5]


@pytest.mark.parametrize(
    "cells",
    [
        ["211.000", "305.500"],
        ["211,000", "305.500"],
        ["211,000", "305,500", "99,000", "21,10"],
        ["211.000", "305.500", "99.000", "21.10"],
        ["$5", "€6"],
        ["5 tys", "6 tys", "7000"],
    ],
    ids=str,
)
def test_amounts_that_need_a_guess_are_refused(cells):
    with pytest.raises(UnclearCell):
        numbers(cells, is_amount=True)


def test_the_rest_of_the_file_settles_a_lone_mark():
    with_commas, with_points = (lambda: {","}), (lambda: {"."})
    assert numbers(["211.000"], is_amount=True, marks_in_file=with_commas).values == [211000]
    assert numbers(["211,000"], is_amount=True, is_comma_separated=True).values == [211000]
    assert numbers(["47.511"], marks_in_file=with_points).values == [47.511]
    with pytest.raises(UnclearCell):
        numbers(["211.000"], is_amount=True, marks_in_file=with_points)


def test_a_refusal_names_the_cell_and_the_option_that_settles_it(save, read):
    path = save("price;rooms\n950;2\n211.000;3\n")
    with pytest.raises(InputError, match=r"'price', '211.000' on line 3 .* 211000.*--decimal"):
        read(path, id=(), date=None)
    assert read(path, id=(), date=None, decimal=",").price.tolist() == [950, 211000]
    assert read(path, id=(), date=None, decimal=".").price.tolist() == [950, 211]


STYLES = [("", "."), (",", "."), (" ", "."), ("'", "."), ("", ","), (".", ","), ("\u202f", ",")]


@quick
@given(
    wholes=st.lists(st.integers(-(10**4), 10**4) | st.integers(0, 10**10), min_size=1, max_size=8),
    decimals=st.integers(0, 4),
    style=st.sampled_from(STYLES),
    template=st.sampled_from(["{}", " {} ", "{} m²", "{} ft", "$ {}", "{}€"]),
    is_amount=st.booleans(),
)
def test_written_numbers_are_read_rightly_or_refused(wholes, decimals, style, template, is_amount):
    thousands, mark = style
    if decimals == 3 and template in ("$ {}", "{}€"):
        decimals = 2  # Money has no third decimal.
    values = [Decimal(whole).scaleb(-decimals) for whole in wholes]
    marks = str.maketrans({",": thousands, ".": mark})
    cells = [template.format(f"{value:,f}".translate(marks)) for value in values]
    try:
        parsed = numbers(cells, is_amount=is_amount)
    except UnclearCell:
        parsed = numbers(cells, is_amount=is_amount, stated=mark)
    assert parsed.values.tolist() == list(map(float, values))


@quick
@given(st.lists(st.text("0123456789.,-+e $€%kM()'x٣²\n", max_size=9) | st.text(), min_size=1))
def test_any_text_is_a_finite_number_a_gap_or_a_clear_error(cells):
    try:
        parsed = numbers(cells)
    except UnclearCell as unclear:
        assert any(letter.isdigit() for letter in cells[unclear.row])
    else:
        assert not np.isinf(parsed.values).any()
        assert np.isnan(parsed.values[parsed.is_stray]).all()
        for cell, value in zip(cells, parsed.values, strict=True):
            assert np.isnan(value) or any(letter.isdigit() for letter in cell)
