"""A model's errors on training sales that it had not seen: what interval shapes learn from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.inputs import Properties
from avmledger.audit.models import checked, cross_fit, fit_model
from avmledger.audit.models.encoding import Encoder
from avmledger.audit.models.evidence import Evidence, EvidenceSource
from avmledger.audit.models.folds import owners_of
from avmledger.audit.models.interface import ROWS_IN_BATCH, Model, Training, chunks, evenly_spaced
from avmledger.audit.results import Prediction
from avmledger.errors import InputError
lazy from avmledger.audit.models.ensemble import fit_ensemble

N_FOLDS = 5
MIN_SALES = 10
MAX_SALES = 50_000  # More would slow the fit without sharpening an interval's shape.


@dataclass(frozen=True)
class HeldOut:
    price: Floats
    valuation: Floats
    evidence: Evidence
    owners: Ints
    seed: int


@dataclass(frozen=True)
class LearntShape:
    """A model whose intervals are shaped by the evidence about each valuation."""

    model: Model
    source: EvidenceSource
    outline: Callable[[Floats, Evidence], Prediction]

    def predict(self, properties: Properties, rows: Ints) -> Prediction:
        if len(rows) == 0:
            return Prediction(np.empty(0))
        parts = []
        for batch in chunks(len(rows), ROWS_IN_BATCH):
            valuation, evidence = self.source.appraise(properties, rows[batch])
            parts.append(
                self.outline(checked(valuation, rows[batch], self.model.log_scale), evidence)
            )
        filled = [name for name, values in vars(parts[0]).items() if values is not None]
        return Prediction(
            **{name: np.concatenate([vars(p)[name] for p in parts]) for name in filled}
        )


def learn_shape(
    training: Training, learn: Callable[[HeldOut], Callable[[Floats, Evidence], Prediction]]
) -> LearntShape:
    """Fit the model, and let `learn` make an outline of intervals from its held-out errors."""
    properties, rows = training.properties, training.rows
    if len(rows) < MIN_SALES:
        raise InputError(
            f"There are too few sales: this method needs {MIN_SALES} to train on, "
            f"and has {len(rows)}."
        )
    sample = evenly_spaced(np.arange(len(rows)), MAX_SALES)
    model: Model
    source: EvidenceSource
    if training.model == "ensemble":
        ensemble, valuation, evidence = fit_ensemble(training)
        model, source, evidence = ensemble, ensemble, evidence.at(sample)
    else:
        model, valuation = fit_model(training), cross_fit(training, N_FOLDS)[2]
        source = plain = _FeaturesAlone(model, Encoder.fit(properties, rows[sample]))
        evidence = plain.evidence(properties, rows[sample])
    owners = owners_of(properties, rows[sample])
    held_out = HeldOut(training.price[sample], valuation[sample], evidence, owners, training.seed)
    return LearntShape(model, source, learn(held_out))


@dataclass(frozen=True)
class _FeaturesAlone:
    """The evidence of a model that works out no doubt of its own. A supplier may state one."""

    model: Model
    encoder: Encoder

    def appraise(self, properties: Properties, rows: Ints) -> tuple[Floats, Evidence]:
        return self.model.value(properties, rows), self.evidence(properties, rows)

    def evidence(self, properties: Properties, rows: Ints) -> Evidence:
        stated = properties.stated_doubt
        signals = np.empty((len(rows), 0)) if stated is None else stated[rows]
        return Evidence(self.encoder.transform(properties, rows), signals)
