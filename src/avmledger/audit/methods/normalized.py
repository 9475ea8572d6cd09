"""The log score over a learnt spread, so that hard properties get wider intervals."""

from dataclasses import dataclass

from avmledger.arrays import Floats
from avmledger.audit.methods.held_out import learn_shape
from avmledger.audit.methods.interface import Calibrated, Task
from avmledger.audit.methods.split_conformal import calibrate_shape
from avmledger.audit.methods.spread import Spread, fit_spread
from avmledger.audit.models.evidence import Evidence
from avmledger.audit.results import Prediction

LOG_SCALE = True


@dataclass(frozen=True)
class Symmetric:
    spread: Spread

    def __call__(self, valuation: Floats, evidence: Evidence) -> Prediction:
        return Prediction(
            valuation, spread=self.spread.predict(self.spread.clues(valuation, evidence))
        )


def calibrate(task: Task) -> Calibrated:
    shape = learn_shape(task.training(LOG_SCALE), lambda errors: Symmetric(fit_spread(errors)[0]))
    return calibrate_shape(task, shape, LOG_SCALE)
