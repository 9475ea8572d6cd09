"""`avmledger compare` against a plain GridSearchCV and cross_val_score script, both on all cores.

python benchmarks/compare.py AmesHousing.csv --target SalePrice --id PID --ignore Order

The words after the script's name go to `avmledger compare`. The plain script gets the same typed
columns, folds and grids, and records nothing.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

TURNS = 2
TOLERANCE = 1e-6
NETWORK = MLPRegressor(
    hidden_layer_sizes=(64,), alpha=1.0, learning_rate_init=0.003, max_iter=300, random_state=0
)
ESTIMATORS = {
    "ols": LinearRegression(),
    "tree": DecisionTreeRegressor(min_samples_leaf=5, random_state=0),
    "forest": RandomForestRegressor(max_features=1 / 3, min_samples_leaf=2, random_state=0),
    "knn": KNeighborsRegressor(weights="distance"),
    "mlp": TransformedTargetRegressor(NETWORK, transformer=StandardScaler()),
    "boosted": HistGradientBoostingRegressor(random_state=0),
}


def plain_search(model, grid, features, price, folds, n_jobs=None):
    """scikit-learn alone: a fitted GridSearchCV, and its scores by candidate and fold."""
    numbers = list(features.select_dtypes("number"))
    fill = SimpleImputer(strategy="most_frequent")
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    preparation = ColumnTransformer(
        [
            ("numbers", make_pipeline(fill, StandardScaler()), numbers),
            ("labels", make_pipeline(fill, one_hot), [c for c in features if c not in numbers]),
        ]
    )
    prefix = "model__regressor__" if model == "mlp" else "model__"
    search = GridSearchCV(
        Pipeline([("preparation", preparation), ("model", ESTIMATORS[model])]),
        {prefix + name: values for name, values in grid.items()},
        cv=PredefinedSplit(folds),
        scoring="r2",
        n_jobs=n_jobs,
    ).fit(features, price)
    scores = [search.cv_results_[f"split{fold}_test_score"] for fold in range(search.n_splits_)]
    return search, np.transpose(scores)


def plain_script():
    """Prints each model's fold scores and test score."""
    task = json.loads(Path("task.json").read_text())
    sales = pd.read_csv("sales.csv", dtype=task["types"], keep_default_na=False, na_values=[""])
    train, test = sales[sales["_fold"].notna()], sales[sales["_fold"].isna()]
    names, results, best_scores = list(task["types"]), {}, []
    for model, grid in task["grids"].items():
        data = (train[names], train["_price"])
        search, scores = plain_search(model, grid, *data, train["_fold"], n_jobs=-1)
        best_scores.append(cross_val_score(search.best_estimator_, *data, cv=search.cv, n_jobs=-1))
        results[model] = [*scores.ravel(), search.score(test[names], test["_price"])]
    print(json.dumps({"scores": results, "f": stats.f_oneway(*best_scores).statistic}))


def hand_over(ledger, summary, folder):
    """Write the sales as avmledger read them, with its folds and grids."""
    [table] = ledger.sql("select table_name from datasets")["table_name"]
    sales = ledger.sql(
        f"select own.*, sales.price as _price, fold as _fold from {table} as own "
        "inner join sales using (sale_no) inner join cv_folds using (sale_no) order by sale_no"
    )
    for name in sales.select_dtypes("datetime"):
        sales[name] = 1970 + (sales[name] - pd.Timestamp(0)).dt.days / 365.25
    sales.to_csv(folder / "sales.csv", index=False)
    numbers = set(sales.select_dtypes("number"))
    features = summary["dataset"]["options"]["features"]
    types = {name: "float64" if name in numbers else "object" for name in features}
    task = {"types": types, "grids": summary["settings"]["grids"]}
    (folder / "task.json").write_text(json.dumps(task))


def largest_difference(ledger, summary, theirs):
    scores = ledger.sql("select model, score from cv_scores order by candidate_no, fold")
    differences = [abs(summary["anova"][0]["f"] / theirs["f"] - 1)]
    for best in summary["models"]:
        ours = [*scores["score"][scores["model"] == best["model"]], best["test_score"]]
        differences.append(np.abs(np.subtract(ours, theirs["scores"][best["model"]])).max())
    return np.max(differences)


def main(data, *options, turns=TURNS):
    # Here, so that the plain script does not pay for importing them.
    from harness import AVMLEDGER, measure_with_cpu, remove_ledger

    from avmledger import Ledger

    def timed(name, command):
        cpu_seconds, seconds, _, output = measure_with_cpu(command, folder)
        times.setdefault(name, []).append((seconds, cpu_seconds))
        return json.loads(output)

    source, times = Path(data).resolve() if Path(data).exists() else data, {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ledger = Ledger(folder / "avmledger.duckdb")
        for _ in range(turns):
            remove_ledger(folder)
            ours = timed("avmledger compare", [*AVMLEDGER, "compare", source, *options, "--json"])
            hand_over(ledger, ours, folder)
            theirs = timed("plain script", [sys.executable, Path(__file__).resolve(), "plain"])
            difference = largest_difference(ledger, ours, theirs)
            assert difference < TOLERANCE, f"The scores differ by {difference:g}."
    medians = {name: [*map(statistics.median, zip(*t, strict=True))] for name, t in times.items()}
    print(f"All fold scores, test scores and F agree to within {difference:.0e}.\n")
    print("| | Seconds | CPU seconds |\n|---|--:|--:|")
    for name, (seconds, cpu_seconds) in medians.items():
        print(f"| {name} | {seconds:.1f} | {cpu_seconds:.1f} |")
    ratios = np.divide(medians["plain script"], medians["avmledger compare"])
    print(f"| Times faster | {ratios[0]:.2f} | {ratios[1]:.2f} |")


if __name__ == "__main__":
    plain_script() if sys.argv[1:] == ["plain"] else main(*sys.argv[1:] or ["ames"])
