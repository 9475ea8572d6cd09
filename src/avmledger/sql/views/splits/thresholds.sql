-- One row per split and calibration group: q is the k-th smallest of m scores.
create view thresholds as
select
    run_id,
    split_no,
    m,
    k,
    q,
    group_no,
    calibration_group,
    valuation_above,
    valuation_up_to
from stored_thresholds;
