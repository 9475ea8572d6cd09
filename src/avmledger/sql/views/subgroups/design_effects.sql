-- For runs with clusters, one row per regime and subgroup: what its counts are divided by before
-- a test, because sales in one cluster err together. With no row they are taken as they are.
create view design_effects as
select
    run_id,
    regime,
    subgroup_no,
    miss_effect,
    error_effect,
    hit_effect
from stored_design_effects;
