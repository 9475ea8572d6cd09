-- For each run with clusters, the design effect that its alarms allow for: the largest on all the
-- sales of any regime.
create macro live_effects() as table
    select
        run_id,
        max(miss_effect) as miss_effect
    from stored_design_effects
    where subgroup_no = 0
    group by run_id;
