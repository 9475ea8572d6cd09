"""What a model is given, and what it gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import MODELS_VERSION, Properties
from avmledger.audit.results import Terms

ROWS_IN_BATCH = 4096


@dataclass(frozen=True, kw_only=True)
class Training:
    """A model to fit and the sales to fit it on. No other sale's price is within its reach."""

    model: Any
    params: dict[str, Any]
    properties: Properties
    rows: Ints
    price: Floats  # One for each of `rows`.
    log_scale: bool
    seed: int
    models_version: int = MODELS_VERSION

    @property
    def target(self) -> Floats:
        return np.log(self.price) if self.log_scale else self.price

    def subset(self, positions: Ints) -> Training:
        return replace(self, rows=self.rows.take(positions), price=self.price.take(positions))


class Model(Protocol):
    """A fitted model."""

    @property
    def terms(self) -> Terms | None: ...

    @property
    def log_scale(self) -> bool: ...

    def value(self, properties: Properties, rows: Ints) -> Floats:
        """Valuations in price units, unchecked."""


def to_price(predicted: Floats, log_scale: bool) -> Floats:
    if not log_scale:
        return predicted
    with np.errstate(over="ignore"):  # An infinite valuation is refused later, in words.
        return np.exp(predicted)


def chunks(n_rows: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, n_rows, size))


def in_batches(predict: Callable[[Ints], Floats], rows: Ints) -> Floats:
    """One number for each row, without holding every row's features at once."""
    predicted = np.empty(len(rows))
    for batch in chunks(len(rows), ROWS_IN_BATCH):
        predicted[batch] = predict(rows[batch])
    return predicted


def evenly_spaced(rows: Ints, most: int) -> Ints:
    """At most `most` of the rows, spread over the whole file."""
    return rows if len(rows) <= most else rows.take(np.arange(most) * len(rows) // most)
