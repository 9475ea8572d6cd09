"""One property's issued intervals and settled sales, for `explain`."""

from datetime import date, timedelta

from avmledger.ledger.reader import Reader, Row
from avmledger.workflows.features import DAYS_IN_YEAR


def issued_intervals(reader: Reader, run: Row, property_id: str) -> list[Row]:
    """Each with the columns that it was valued from, and the fold valuations of cv-plus."""
    issued = reader.rows(
        f"""
        select
            valuations.*, group_no, split_no, coalesce(base_low, stored.valuation) as base_low,
            coalesce(base_high, stored.valuation) as base_high, coalesce(spread, 1) as spread
        from valuations
        inner join stored_valuations as stored using (run_id, valuation_no, calibration_no)
        inner join stored_calibrations using (run_id, calibration_no)
        where run_id = {run["run_id"]} and valuations.property_id = ? order by valuation_no
        """,
        [property_id],
    )
    for interval in issued:
        key = f"run_id = {run['run_id']} and valuation_no = {interval['valuation_no']}"
        features = reader.rows(
            "select name, known.kind, number, label from stored_valuation_features "
            "inner join stored_columns as known using (column_no) "
            f"where {key} and dataset_id = {run['dataset_id']} order by column_no"
        )
        interval["columns"] = {feature["name"]: _as_given(feature) for feature in features}
        interval["fold_valuations"] = reader.rows(
            f"select fold, valuation from stored_valuation_folds where {key} order by fold"
        )
    return issued


def settled_sales(reader: Reader, run_id: int, property_id: str) -> list[Row]:
    return reader.rows(
        f"select * from settlements where run_id = {run_id} and property_id = ? "
        "order by settlement_no",
        [property_id],
    )


def threshold_in_force(reader: Reader, interval: Row) -> Row | None:
    """With the settled sale whose score it is, if it was renewed. None for an unseen group."""
    of_group = f"run_id = {interval['run_id']} and group_no = {interval['group_no']}"
    threshold = reader.row(
        f"select * from live_thresholds where {of_group} "
        f"and calibration_no = {interval['calibration_no']}"
    )
    if threshold is not None and threshold["set_in"]:
        threshold["set_by"] = reader.row(
            f"""
            select sale.property_id, price, valuation from stored_live_scores as scored
            inner join stored_settlements as sale using (settlement_no)
            inner join stored_valuations using (run_id, valuation_no)
            where {of_group} and scored.calibration_no = {threshold["set_in"]} and score = ?
            order by settlement_no limit 1
            """,
            [threshold["q"]],
        )
    return threshold


def _as_given(feature: Row) -> object:
    if feature["kind"] == "date" and feature["number"] is not None:
        return date(1970, 1, 1) + timedelta(round((feature["number"] - 1970) * DAYS_IN_YEAR))
    return feature["label"] if feature["kind"] == "category" else feature["number"]
