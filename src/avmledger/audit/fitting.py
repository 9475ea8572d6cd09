"""From one partition of the sales to calibrated intervals."""

from avmledger.arrays import Floats
from avmledger.audit.inputs import TEST, Properties, Recipe, Split
from avmledger.audit.methods import check_recipe, load_method
from avmledger.audit.methods.interface import Calibrated, Task
from avmledger.audit.methods.market import Following
from avmledger.audit.results import SplitResult

__all__ = ["Calibrated", "audit_split", "calibrate"]


def calibrate(properties: Properties, price: Floats, recipe: Recipe, split: Split) -> Calibrated:
    """Fit and calibrate on the split's training and calibration sales. Test prices are unread."""
    check_recipe(recipe, by_column=properties.calibration_groups is not None)
    return load_method(recipe.method).calibrate(Task(properties, price, recipe, split))


def audit_split(properties: Properties, price: Floats, recipe: Recipe, split: Split) -> SplitResult:
    """Calibrate, then give each test sale its interval."""
    calibrated = calibrate(properties, price, recipe, split)
    if isinstance(calibrated, Following):
        scores, intervals = calibrated.back_test(Task(properties, price, recipe, split))
    else:
        scores, intervals = calibrated.scores, calibrated.intervals(properties, split.rows(TEST))
    return SplitResult(calibrated.terms, scores, calibrated.thresholds, intervals)
