"""The reference method: the score is |price − valuation|, and all intervals are equally wide."""

from avmledger.audit.methods.interface import Calibrated, Task
from avmledger.audit.methods.split_conformal import calibrate_plainly

LOG_SCALE = False


def calibrate(task: Task) -> Calibrated:
    return calibrate_plainly(task, LOG_SCALE)
