"""Finding and checking a user's own scikit-learn estimator."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from importlib import import_module, invalidate_caches
from operator import attrgetter
from pathlib import Path
from typing import Any

from avmledger.errors import AvmledgerError, InputError

_ESTIMATOR_METHODS = ("fit", "predict", "get_params", "set_params")


def import_estimator(spec: str) -> Any:
    """What `package.module:factory` returns when called. It may also name the estimator itself."""
    module_name, _, factory_name = spec.partition(":")
    if not all(part.isidentifier() for part in f"{module_name}.{factory_name}".split(".")):
        raise InputError(f"Write the model as package.module:factory, not as '{spec}'.")
    # It stays on the path, for worker processes have to import the estimator's class too.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    invalidate_caches()
    with explained(f"The module '{module_name}' could not be imported"):
        module = import_module(module_name)
    try:
        factory = attrgetter(factory_name)(module)
    except AttributeError:
        raise InputError(f"The module '{module_name}' has no '{factory_name}'.") from None
    with explained(f"Calling '{spec}' with no arguments failed"):
        estimator = factory() if callable(factory) else factory
    check_estimator(estimator)
    return estimator


def check_estimator(estimator: Any) -> None:
    if isinstance(estimator, type):
        raise InputError(f"Give an estimator, such as {estimator.__name__}(), not its class.")
    for name in _ESTIMATOR_METHODS:
        if not hasattr(estimator, name):
            raise InputError(
                f"The model must be a scikit-learn regressor, but a '{type(estimator).__name__}' "
                f"has no {name} method."
            )


@contextmanager
def explained(what_happened: str) -> Iterator[None]:
    """Turn a failure in someone else's code into one sentence, and keep its chatter off stdout."""
    # The redirection is the whole process's, so threads would undo it in the wrong order.
    is_alone = threading.current_thread() is threading.main_thread()
    try:
        with redirect_stdout(sys.stderr) if is_alone else nullcontext():
            yield
    except AvmledgerError, MemoryError:
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(f"{what_happened} ({type(error).__name__}: {reason}).") from error
