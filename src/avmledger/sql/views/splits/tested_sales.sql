-- One row per test sale in a split: `intervals` without the property, and with the figures that
-- the bounds were built from.
create view tested_sales as
select
    tested.run_id,
    tested.split_no,
    split.regime,
    tested.sale_no,
    tested.price,
    tested.valuation,
    tested.lower_bound,
    tested.upper_bound,
    tested.covered,
    tested.upper_bound - tested.lower_bound as width,
    coalesce(shape.group_no, 0) as group_no,
    coalesce(shape.base_low, tested.valuation) as base_low,
    coalesce(shape.base_high, tested.valuation) as base_high,
    coalesce(shape.spread, 1) as spread
from stored_intervals as tested
inner join stored_splits as split
    on tested.run_id = split.run_id and tested.split_no = split.split_no
left join stored_shapes as shape
    on
        tested.run_id = shape.run_id
        and tested.split_no = shape.split_no
        and tested.sale_no = shape.sale_no;
