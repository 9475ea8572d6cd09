"""The API's keywords are the declared options, to an editor and when called."""

import inspect

import pytest

import avmledger
from avmledger import InputError
from avmledger.options.base import declared
from avmledger.options.run import RunOptions


def test_a_signature_lists_every_option(ledger):
    for function in (avmledger.run, ledger.run, ledger.dry_run):
        assert inspect.signature(function).parameters.keys() == declared(RunOptions).keys()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"tagret": "price"}, "did you mean 'target'"),
        ({"target": ["price", "cost"]}, "--target takes one"),
        ({"splits": 2.5}, "whole number"),
        ({"ledger": "other.duckdb"}, "its own file"),
    ],
)
def test_a_wrong_keyword_is_refused(ledger, keywords, message):
    with pytest.raises(InputError, match=message):
        ledger.run(**keywords)
