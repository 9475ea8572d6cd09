"""What a skilled user would build: CatBoost and LightGBM on ln price, a learnt spread, and split
conformal intervals on the error over that spread. It needs `pip install catboost`.

Where there is a choice it takes the quicker way, so that its time flatters nobody: CatBoost is
fitted once, with 0/1 categories, and the out-of-fold errors are LightGBM's alone.
"""

import math
from fractions import Fraction

import numpy as np
from lightgbm import LGBMRegressor
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import KFold

from avmledger.arrays import Floats
from avmledger.audit.inputs import CALIBRATION, TEST, TRAIN, Properties, Split


def strong_peer(
    level: Fraction, properties: Properties, price: Floats, split: Split
) -> tuple[Floats, Floats, Floats]:
    """The test sales' valuations, lower bounds and upper bounds."""
    import pandas as pd
    from catboost import CatBoostRegressor

    train, calibration, test = (split.rows(role) for role in (TRAIN, CALIBRATION, TEST))
    target, seed = np.log(price), split.seed or 0
    features = np.hstack([properties.numbers, properties.codes + 1])
    categorical = list(range(len(properties.number_names), features.shape[1]))
    frame = pd.DataFrame(features).astype(dict.fromkeys(categorical, int))

    def lightgbm(rows: np.ndarray) -> LGBMRegressor:
        return LGBMRegressor(
            n_estimators=500,
            learning_rate=0.03,
            objective="huber",
            colsample_bytree=0.5,
            num_leaves=8 if len(train) < 3000 else 31,
            random_state=seed,
            n_jobs=1,
            verbose=-1,
        ).fit(features[rows], target[rows], categorical_feature=categorical)

    light = lightgbm(train)
    cat = CatBoostRegressor(
        cat_features=categorical,
        one_hot_max_size=255,
        random_seed=seed,
        thread_count=1,
        verbose=0,
        allow_writing_files=False,
    ).fit(frame.iloc[train], target[train])
    sizes = np.empty(len(train))
    for kept, held in KFold(5, shuffle=True, random_state=seed).split(train):
        estimates = lightgbm(train[kept]).predict(features[train[held]])
        sizes[held] = np.abs(target[train[held]] - estimates)
    filled = np.where(np.isnan(features), np.nanmedian(features[train], axis=0), features)
    trees = ExtraTreesRegressor(min_samples_leaf=10, max_features=0.5, random_state=seed)
    trees.fit(filled[train], sizes)

    def appraise(rows: np.ndarray) -> tuple[Floats, Floats]:
        centre = (light.predict(features[rows]) + cat.predict(frame.iloc[rows], thread_count=1)) / 2
        return centre, trees.predict(filled[rows])

    centre, spread = appraise(calibration)
    scores = np.sort(np.abs(target[calibration] - centre) / spread)
    q = scores[math.ceil((len(scores) + 1) * level) - 1]
    centre, spread = appraise(test)
    return np.exp(centre), np.exp(centre - q * spread), np.exp(centre + q * spread)
