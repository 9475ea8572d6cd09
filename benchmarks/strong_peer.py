"""What a skilled user would build: CatBoost and LightGBM on ln price, a learnt spread, and split
conformal intervals on the error over that spread.

Where there is a choice it takes the quicker way, so that its time flatters nobody: CatBoost is
fitted once, with 0/1 categories, and the out-of-fold errors are LightGBM's alone.

CatBoost has no build for avmledger's Python, so this runs in a Python of its own. It answers each
pickled question on its input with the bounds and the processor seconds that they took.
"""

import math
import pickle
import sys
import time
from fractions import Fraction

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_limits


def strong_peer(level: Fraction, numbers, codes, price, rows, seed: int):
    """The test sales' valuations, lower bounds and upper bounds."""
    (train, calibration, test), target = rows, np.log(price)
    features = np.hstack([numbers, codes + 1])
    categorical = list(range(numbers.shape[1], features.shape[1]))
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

    def appraise(rows: np.ndarray):
        centre = (light.predict(features[rows]) + cat.predict(frame.iloc[rows], thread_count=1)) / 2
        return centre, trees.predict(filled[rows])

    centre, spread = appraise(calibration)
    scores = np.sort(np.abs(target[calibration] - centre) / spread)
    q = scores[math.ceil((len(scores) + 1) * level) - 1]
    centre, spread = appraise(test)
    return np.exp(centre), np.exp(centre - q * spread), np.exp(centre + q * spread)


if __name__ == "__main__":
    while sys.stdin.buffer.peek():
        question = pickle.load(sys.stdin.buffer)
        with threadpool_limits(1):
            started = time.process_time()
            answer = strong_peer(*question), time.process_time() - started
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.flush()
