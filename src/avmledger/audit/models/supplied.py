"""Someone else's valuations, standing in for a model."""

from dataclasses import dataclass

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.errors import InputError


@dataclass(frozen=True)
class SuppliedModel:
    log_scale: bool
    terms: None = None

    def value(self, properties: Properties, rows: Ints) -> Floats:
        if properties.supplied is None:
            raise InputError(
                "There are no supplied valuations: name their column with --valuation."
            )
        return properties.supplied.take(rows)
