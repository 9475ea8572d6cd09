"""A ratio study of 70 towns against MPAC's ratio-study: the same figures, and the time they take.

python -m venv peer && peer/bin/pip install ratio-study esda
python benchmarks/ratio_study.py peer/bin/python
"""

import json
import math
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import AVMLEDGER, measure, remove_ledger, write_market

ROLES = ["--target", "price", "--id", "parcel", "--date", "sold", "--valuation", "value"]
STUDY = "select * from ratio_study where run_id = 1 and regime = 'supplied'"
TIMED = """
import sys, pandas, ratio_study
print(ratio_study.ratios(pandas.read_csv(sys.argv[1]), "value", "price", group_by="district"))
"""
FIGURES = """
import contextlib, json, sys, esda, libpysal, pandas, ratio_study
sales = pandas.read_csv(sys.argv[1])
with contextlib.redirect_stdout(sys.stderr):
    options = {"round_values": False, "print_ci_settings": False, "iqr_filter_result": None}
    tables = [
        ratio_study.ratios(sales, "value", "price", group_by="district", **options),
        ratio_study.ratios(
            sales, "value", "price", iqr_trim_multiple=3, iqr_log_transform=False, **options
        ),
    ]
    mki = ratio_study.gini_stats(sales["price"], sales["value"])["Modified_Kakwani_Index"]
    plain = pandas.read_csv(sys.argv[2])
    weights = libpysal.weights.KNN.from_array(plain[["x", "y"]].to_numpy(), k=5)
    moran = esda.Moran(plain["value"] / plain["price"], weights, permutations=0)
print(json.dumps([*(t.astype(str).to_dict("records") for t in tables), mki, moran.I, moran.z_norm]))
"""
NAMES = {"Median": "median_ratio", "Mean": "mean_ratio", "Weighted_Mean": "weighted_mean_ratio"}
NAMES |= {"CoD": "cod", "PRD": "prd", "PRB": "prb", "VEI": "vei"}


def ours(folder, path, query=STUDY):
    """The audit, recorded and sealed, and then the whole study with its subgroups."""
    remove_ledger(folder)
    auditing = measure([*AVMLEDGER, "run", path, *ROLES, "--group", "district"], folder)[0]
    reading, _, output = measure([*AVMLEDGER, "sql", query, "--json"], folder)
    return auditing + reading, json.loads(output)


def is_printed_as(figure, text):
    """The peer's table holds text, some of it rounded twice."""
    digits = text.strip(" ()*%")
    return abs(figure - float(digits)) <= 0.5501 * 10 ** -len(digits.partition(".")[2])


def check_figures(folder, python):
    """Tied prices share a rank here, and the order of the rows decides there, so none are tied."""
    random = np.random.default_rng(1)
    sales = pd.read_csv(write_market(Path(folder, "a.csv"), 5000, 3, roles=True, n_categories=70))
    sales = sales.assign(price=sales.price + random.random(5000), x=random.random(5000))
    sales = sales.assign(y=random.random(5000), value=sales.value * (1 + sales.x / 10))
    plain = sales[(sales.value / sales.price).between(0.7, 1.5)]
    plain.to_csv(Path(folder, "plain.csv"), index=False)
    sales.loc[:40, "price"] /= 20
    sales.to_csv(Path(folder, "odd.csv"), index=False)
    found = measure([python, "-c", FIGURES, "odd.csv", "plain.csv"], folder)[2]
    towns, [trimmed], mki, morans_i, z = json.loads(found)
    study = {(row["subgroup"], row["statistic"]): row for row in ours(folder, "odd.csv")[1]}
    checks = [math.isclose(study["all", "mki"]["value"], mki, rel_tol=1e-9)]
    for theirs, prefix in [*((town, "") for town in towns), (trimmed, "trimmed_")]:
        town = next((text for text in theirs.values() if text.startswith("district ")), "all")
        for name, statistic in NAMES.items():
            row = study[town, statistic]
            scale = 0.693 / math.log(2) if name == "PRB" else 1  # It rounds ln 2, as the IAAO does.
            checks.append(is_printed_as(scale * row[f"{prefix}value"], theirs[name]))
            if town == "all" and name != "VEI":
                ends = [scale * row[f"{prefix}ci_{end}"] for end in ("low", "high")]
                checks += map(is_printed_as, ends, theirs[f"{name}_ci"].split(","), strict=True)
            if not all(checks):
                sys.exit(f"They differ in {name}: {row} and {theirs}")
    [equity] = ours(folder, "plain.csv", "select * from horizontal_equity")[1]
    assert math.isclose(equity["morans_i"], morans_i) and math.isclose(equity["z"], z)
    print(f"{len(checks)} figures equal ratio-study's. Moran's I and its z equal esda's.\n")


def main(folder, python):
    check_figures(folder, python)
    print("| Sales | avmledger | ratio-study | Times faster |\n|---|--:|--:|--:|")
    for n_sales in map(int, sys.argv[2:] or (5000, 200_000)):
        path = write_market(Path(folder, "roll.csv"), n_sales, 3, roles=True, n_categories=70)
        times = [
            (ours(folder, path)[0], measure([python, "-c", TIMED, path], folder)[0])
            for _ in range(3)
        ]
        we, they = map(statistics.median, zip(*times, strict=True))
        print(f"| {n_sales:,} | {we:.2f} s | {they:.2f} s | {they / we:.1f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch, Path(sys.argv[1]).absolute())
