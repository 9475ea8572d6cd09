"""One property's issued intervals, for `explain`."""

from datetime import date, timedelta
from typing import TypedDict

from avmledger.ledger.reader import Reader, Row, first
from avmledger.workflows.features import DAYS_IN_YEAR


class FoldValuation(TypedDict):
    fold: int
    valuation: float


def issued_intervals(reader: Reader, run_id: int, property_id: str) -> list[Row]:
    """Each with the columns that it was valued from, and the fold valuations of cv-plus."""
    issued = reader.fetch(Row, "explain/issued", run_id=run_id, property_id=property_id)
    for interval in issued:
        key = {"run_id": run_id, "valuation_no": interval["valuation_no"]}
        features = reader.fetch(Row, "explain/issued_features", **key)
        interval["columns"] = {feature["name"]: _as_given(feature) for feature in features}
        interval["fold_valuations"] = reader.select(
            FoldValuation, "stored_valuation_folds", "fold", **key
        )
    return issued


def threshold_in_force(reader: Reader, interval: Row) -> Row | None:
    """With the settled sale whose score it is, if it was renewed. None for an unseen group."""
    key = {name: interval[name] for name in ("run_id", "group_no", "calibration_no")}
    threshold = first(reader.select(Row, "live_thresholds", **key))
    if threshold is not None and threshold["set_in"]:
        key["calibration_no"] = threshold["set_in"]
        threshold["aim"] = interval["aim"]
        threshold["set_by"] = first(reader.fetch(Row, "explain/renewing_sale", **key))
    return threshold


def _as_given(feature: Row) -> object:
    if feature["kind"] == "date" and feature["number"] is not None:
        return date(1970, 1, 1) + timedelta(round((feature["number"] - 1970) * DAYS_IN_YEAR))
    return feature["label"] if feature["kind"] == "category" else feature["number"]
