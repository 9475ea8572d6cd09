-- One row per calibration sale in a split. For cv-plus, training sales are scored too.
create view calibration_scores as
select
    scored.run_id,
    scored.split_no,
    scored.sale_no,
    scored.valuation,
    scored.score,
    coalesce(shape.group_no, 0) as group_no,
    coalesce(shape.base_low, scored.valuation) as base_low,
    coalesce(shape.base_high, scored.valuation) as base_high,
    coalesce(shape.spread, 1) as spread,
    shape.fold
from stored_scores as scored
left join stored_shapes as shape
    on
        scored.run_id = shape.run_id
        and scored.split_no = shape.split_no
        and scored.sale_no = shape.sale_no;
