"""The reference protocol with scikit-learn and crepes or MAPIE, recording nothing.

python benchmarks/peer.py crepes|mapie FILE SPLITS
"""

import json
import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def with_crepes(model, features, price, unseen):
    from crepes import ConformalRegressor

    conformal = ConformalRegressor().fit(price - model.predict(features))
    valuation = model.predict(unseen)
    return valuation, conformal.predict_int(valuation, confidence=0.9 - 1e-12)


def with_mapie(model, features, price, unseen):
    from mapie.regression import SplitConformalRegressor

    conformal = SplitConformalRegressor(model, confidence_level=0.9).conformalize(features, price)
    valuation, bounds = conformal.predict_interval(unseen)
    return valuation, bounds[:, :, 0]


def main(library, path, n_splits):
    if path.endswith(".csv"):
        sales = pd.read_csv(path)
    else:
        import duckdb

        sales = duckdb.execute("select * from read_parquet(?)", [path]).df()
    price = sales.pop("price").to_numpy(float)
    features = np.ascontiguousarray(sales.to_numpy(float))
    n_train = len(price) * 3 // 5
    cuts = [n_train, n_train + (len(price) - n_train) // 2]
    conformalise = {"crepes": with_crepes, "mapie": with_mapie}[library]
    figures = []
    for seed in range(int(n_splits)):
        train, calibration, test = np.split(
            np.random.default_rng(seed).permutation(len(price)), cuts
        )
        model = make_pipeline(StandardScaler(), LinearRegression())
        model.fit(features[train], price[train])
        valuation, bounds = conformalise(
            model, features[calibration], price[calibration], features[test]
        )
        actual, (lower, upper) = price[test], bounds.T
        error = actual - valuation
        covered = (lower <= actual) & (actual <= upper)
        figures.append(
            [covered.mean(), (upper - lower).mean(), abs(error).mean(), (error**2).mean() ** 0.5]
        )
    names = ("coverage", "mean_width", "mae", "rmse")
    print(json.dumps(dict(zip(names, np.mean(figures, axis=0), strict=True))))


if __name__ == "__main__":
    main(*sys.argv[1:])
