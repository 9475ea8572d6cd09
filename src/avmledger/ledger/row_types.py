"""The rows that several workflows read. `Reader.select` fetches just these columns."""

from datetime import datetime
from typing import Literal, TypedDict

Verdict = Literal["holds", "unclear", "fails"]  # From best to worst.


class Finding(TypedDict):
    run_id: int
    regime: str
    topic: str
    statistic: str
    dimension: str
    subgroup: str
    n_sales: int
    estimate: float | None
    ci_low: float | None
    ci_high: float | None
    verdict: Verdict
    holm_p_value: float | None
    kind: str
    subgroup_no: int
    is_binding: bool
    role: Literal["claim", "screen"]
    range_low: float | None
    range_high: float | None
    reason: str | None
    sales_needed: int | None
    is_promised: bool
    holds_back: bool
    severity: int


class RunRow(TypedDict):
    run_id: int
    dataset_id: int
    model: str
    method: str
    level: float
    is_log_scale: bool
    fails_above: float
    holds_up_to: float
    settings: str
    environment: str
    recorded_at: datetime
    entry_no: int
    name: str | None


class ColumnRow(TypedDict):
    name: str
    kind: str
    used_as: str
    note: str
    n_missing: int
    n_stray: int


class Term(TypedDict):
    """Of a linear fit."""

    feature: str | None
    category: str | None
    train_mean: float
    train_sd: float
    coefficient: float
    lowest: float | None
    highest: float | None
