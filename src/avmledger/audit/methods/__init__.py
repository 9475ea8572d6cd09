"""Interval methods. Each is one module that satisfies `interface.Method`."""

from importlib import import_module
from typing import cast

from avmledger.audit.inputs import NEW_RECIPES, Recipe
from avmledger.audit.methods.interface import Method
from avmledger.audit.models import SUPPLIED, check_model
from avmledger.errors import InputError
from avmledger.wording import listed, nearest

METHOD_NAMES = ("absolute", "log", "normalized", "cqr", "cv-plus", "adaptive")
_NEED_NO_TRAINING = ("absolute", "log")
_FOR_SUPPLIED = (*_NEED_NO_TRAINING, "normalized", "adaptive")


def load_method(name: str) -> Method:
    if name not in METHOD_NAMES:
        raise InputError(f"There is no method '{name}': {nearest(name, METHOD_NAMES)}")
    return cast(Method, import_module(f"{__name__}.{name.replace('-', '_')}"))


def log_scale(method: str) -> bool:
    """Whether the method scores and bounds ln(price) rather than the price."""
    return load_method(method).LOG_SCALE


def is_light(recipe: Recipe) -> bool:
    """Whether the recipe is plain NumPy: quick, and with no need of scikit-learn."""
    return recipe.model in ("ols", SUPPLIED) and recipe.method in ("absolute", "log", "cv-plus")


def is_superseded(recipe: Recipe) -> bool:
    """Whether a recorded recipe has since been replaced, so that a refit is another model."""
    is_affected = recipe.model == "ensemble" or recipe.method in ("normalized", "adaptive")
    return is_affected and recipe.models_version < NEW_RECIPES


def needs_training(recipe: Recipe) -> bool:
    """Whether some sales must be set aside to learn from, and so neither calibrate nor test."""
    return recipe.model != SUPPLIED or recipe.method not in _NEED_NO_TRAINING


def check_recipe(recipe: Recipe, by_column: bool = False) -> None:
    """Refuse a recipe that cannot work. `by_column` says that a column groups the calibration."""
    load_method(recipe.method)
    check_model(recipe.model, recipe.params)
    if not 0 < recipe.level < 1:
        raise InputError(f"The level must lie between 0 and 1, not at {float(recipe.level):g}.")
    if recipe.model == SUPPLIED and recipe.method not in _FOR_SUPPLIED:
        raise InputError(
            f"The method '{recipe.method}' refits the model, so it cannot audit supplied "
            f"valuations: the methods that can are {listed(_FOR_SUPPLIED)}."
        )
    if by_column and recipe.by_value_band:
        raise InputError("Calibrate by a column or by value_band, not by both.")
    if recipe.method == "cv-plus" and (by_column or recipe.by_value_band):
        raise InputError(
            "The method 'cv-plus' has no threshold to set for each group: "
            "drop --calibrate-by or choose another method."
        )
