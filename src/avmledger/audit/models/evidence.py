"""What a model can tell about a valuation's likely error, before the price is known."""

from dataclasses import dataclass
from typing import Protocol

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties


@dataclass(frozen=True)
class Evidence:
    features: Floats  # The properties, as numbers with none missing.
    signals: Floats  # A few columns that bear directly on doubt, such as members' disagreement.

    def at(self, positions: Ints) -> Evidence:
        return Evidence(self.features[positions], self.signals[positions])


class EvidenceSource(Protocol):
    def appraise(self, properties: Properties, rows: Ints) -> tuple[Floats, Evidence]:
        """Unchecked valuations in price units, and the evidence about them."""
