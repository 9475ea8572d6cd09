"""Boosted trees, fitted once for each fold and averaged."""

from dataclasses import dataclass

import numpy as np

from avmledger.arrays import Floats, Ints
from avmledger.audit.models.folds import assign_folds, fold_positions
from avmledger.audit.models.rounding import FINE, on_grid
from avmledger.errors import InputError

try:
    import lightgbm
except OSError as error:
    raise InputError(
        "The model 'ensemble' uses LightGBM, which could not load OpenMP: "
        "run `brew install libomp` on macOS, or install libgomp1 on Linux."
    ) from error

N_FOLDS = 4
MANY_SALES = 5000
HUBER_ERRORS = 3.0
MOST_TREES = 200


@dataclass(frozen=True)
class Boosters:
    boosters: list[lightgbm.Booster]

    def predict(self, features: Floats) -> Floats:
        return np.asarray(np.mean([_predict(each, features) for each in self.boosters], axis=0))


def fit_boosters(
    features: Floats, n_categories: int, target: Floats, error: float, owners: Ints, seed: int
) -> tuple[Boosters, Floats]:
    """The boosters and their out-of-fold estimates. `error` is the size of a typical one."""
    many = len(target) > MANY_SALES
    settings = {
        "objective": "huber",
        "alpha": float(on_grid(HUBER_ERRORS * error, FINE)),
        "learning_rate": 0.12,
        "num_leaves": 24 if many else 8,
        "max_bin": 255 if many else 63,
        "min_data_in_bin": 1,
        "min_data_in_leaf": int(np.clip(len(target) // 20, 2, 5)),
        "min_data_per_group": 10,
        "feature_fraction": 0.4,
        "feature_pre_filter": False,
        "force_col_wise": True,  # Otherwise it times two layouts, and takes the quicker.
        "deterministic": True,
        "num_threads": 1,
        "verbose": -1,
    }
    n_trees = int(np.clip(4 * np.sqrt(len(target)), 30, MOST_TREES))
    binned = lightgbm.Dataset(
        features,
        on_grid(target, FINE),
        params=settings,
        categorical_feature=list(range(n_categories)),
    )
    boosters, out_of_fold = [], np.empty(len(target))
    for fold, (kept, held_out) in enumerate(fold_positions(assign_folds(owners, N_FOLDS, seed))):
        own = settings | {"feature_fraction_seed": seed + fold}
        sales = binned.subset(kept.tolist())
        boosters.append(lightgbm.train(own, sales, n_trees, keep_training_booster=True))
        boosters[-1].free_dataset()
        out_of_fold[held_out] = _predict(boosters[-1], features[held_out])
    return Boosters(boosters), out_of_fold


def _predict(booster: lightgbm.Booster, features: Floats) -> Floats:
    return np.asarray(booster.predict(features, num_threads=1))
