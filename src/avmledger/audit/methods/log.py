"""The score is |ln price − ln valuation|, so bounds stay positive and grow with value."""

from avmledger.audit.methods.interface import Calibrated, Task
from avmledger.audit.methods.split_conformal import calibrate_plainly

LOG_SCALE = True


def calibrate(task: Task) -> Calibrated:
    return calibrate_plainly(task, LOG_SCALE)
