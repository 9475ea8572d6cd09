"""Giving a function the signature of a class of options, for editors and type checkers."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

from avmledger.errors import InputError
from avmledger.options.plans import options_from


def takes[**Keywords, Wanted, Result](
    wanted: Callable[Keywords, Wanted],
) -> Callable[[Callable[[Wanted], Result]], Callable[Keywords, Result]]:
    """Callers give the options one by one, and the function gets them as one checked object."""
    return lambda function: _spread_out(function, wanted, is_method=False)


def method_takes[**Keywords, Wanted, Owner, Result](
    wanted: Callable[Keywords, Wanted],
) -> Callable[[Callable[[Owner, Wanted], Result]], Callable[Concatenate[Owner, Keywords], Result]]:
    return lambda method: _spread_out(method, wanted, is_method=True)


def _spread_out[Result](
    function: Callable[..., Result], wanted: Any, is_method: bool
) -> Callable[..., Result]:
    own, spread = inspect.signature(function), inspect.signature(wanted)

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Result:
        if is_method and "ledger" in keywords:
            raise InputError("A Ledger works on its own file, so it takes no 'ledger'.")
        named = spread.bind_partial(*arguments[is_method:]).arguments
        return function(*arguments[:is_method], options_from(wanted, dict(**named, **keywords)))

    parameters = [*[*own.parameters.values()][:is_method], *spread.parameters.values()]
    vars(call)["__signature__"] = own.replace(parameters=parameters)
    return call
