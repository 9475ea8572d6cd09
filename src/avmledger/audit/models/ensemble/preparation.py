"""The inputs of each ensemble member, derived from the additive model and the map."""

from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.audit.models.ensemble.additive import Additive, Description
from avmledger.audit.models.ensemble.basis import MAX_SDS
from avmledger.audit.models.ensemble.kernel import Kernel, Points
from avmledger.audit.models.ensemble.location import Neighbours
from avmledger.audit.models.rounding import COARSE, FINE, on_grid


@dataclass(frozen=True)
class Preparation:
    """All that training learnt about how to describe a property."""

    additive: Additive
    importance: Floats  # The standard deviation of each feature's effect; never 0.
    map_columns: list[int]
    neighbours: Neighbours | None

    def starting_kernel(self, error: float, additive_share: float) -> Kernel:
        variance = error**2
        additive = additive_share * variance / self.additive.penalty
        return Kernel(variance, variance / 5, 5.0, additive, variance / 2, self.feature_weights)

    @property
    def feature_weights(self) -> Floats:
        return FINE + on_grid(0.7 * np.sqrt(self.importance / self.importance.sum()), FINE)


class Prepared:
    """Some properties as the members take them. A category becomes its additive effect."""

    def __init__(
        self, preparation: Preparation, properties: Properties, rows: Ints, seen: Description
    ) -> None:
        self.preparation, self.properties, self.rows = preparation, properties, rows
        n_numbers = seen.numbers.shape[1]
        categories = seen.effects[:, n_numbers:] / preparation.importance[n_numbers:]
        self.features = np.hstack(
            [seen.numbers, on_grid(np.clip(categories, -MAX_SDS, MAX_SDS), COARSE)]
        )
        self.places = seen.numbers[:, preparation.map_columns]

    def points(self, positions: Ints) -> Points:
        columns = self.preparation.additive.columns(self.properties, self.rows[positions])
        return Points(self.features[positions], self.places[positions], columns)

    def coordinates(self) -> Floats:
        """The space in which the Gaussian process is cut into cells."""
        return (
            self.places
            if self.preparation.map_columns
            else self.features * self.preparation.feature_weights
        )

    def around(self, owners: Ints | None = None) -> Floats:
        """What the neighbours sold for. `owners` is for the training sales themselves."""
        neighbours = self.preparation.neighbours
        if neighbours is None:
            return np.empty((len(self.rows), 0))
        return neighbours.around(self.places, owners)

    def for_boosting(self, around: Floats) -> Floats:
        """The categories' codes come first. Their effects would leak each sale's own price."""
        numbers = self.features[:, : len(self.properties.number_names)]
        columns = [self.properties.codes[self.rows], numbers, on_grid(around, COARSE)]
        if self.preparation.map_columns:
            # Trees cut along axes, so they get the map's diagonals too.
            columns.append(self.places @ np.array([[1.0, 1.0], [1.0, -1.0]]))
        return np.hstack(columns)
