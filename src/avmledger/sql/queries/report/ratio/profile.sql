-- The ratio study's settings, and the sales that it judges.
select
    profile,
    edition,
    confidence,
    group_tolerance,
    min_sales,
    split_no,
    regime,
    n_not_positive
from ratio_profiles
where run_id = $run_id;
