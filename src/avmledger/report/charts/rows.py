"""The columns that each chart reads from its query in sql/queries/report."""

from typing import TypedDict


class Test(TypedDict):
    coverage: float
    ci_low: float
    ci_high: float
    verdict: str


class Month(TypedDict):
    sold_in: str
    coverage: float


class Split(TypedDict):
    coverage: float
    band_low: float
    band_high: float
    is_under_band: bool


class RunBand(TypedDict):
    run_id: int
    band: int
    coverage: float


class Interval(TypedDict):
    price: float
    lower_bound: float
    upper_bound: float
    covered: bool


class Figure(TypedDict):
    estimate: float | None
    ci_low: float | None
    ci_high: float | None


class RatioBin(TypedDict):
    value: float
    median_ratio: float
    lower_quartile: float
    upper_quartile: float


class Gap(TypedDict):
    gap: float
    ci_low: float | None
    ci_high: float | None
    is_clear: bool


class Grid(TypedDict):
    cell_north: float
    cell_east: float
    pale_up_to: float
    dark_above: float


class Cell(TypedDict):
    latitude: float
    longitude: float
    n_sales: int
    miss_rate: float


class Model(TypedDict):
    model: str
    cv_mean: float
    test_score: float
    fold_scores: list[float]
