-- One row per split and calibration group: the law of its true miss rate if nothing is wrong,
-- Beta(m + 1 − k, k), as a mean and a dispersion. Supplied ranges and cv-plus have no such
-- threshold, so their miss rate is the promised one, with no dispersion.
create view miss_laws as
select
    split.run_id,
    split.split_no,
    coalesce(threshold.group_no, 0) as group_no,
    coalesce((threshold.m + 1 - threshold.k) / (threshold.m + 1), 1 - run.level) as expected_rate,
    case when threshold.k <= threshold.m then 1 / (threshold.m + 1) else 0 end as dispersion
from stored_splits as split
inner join stored_runs as run on split.run_id = run.run_id
left join stored_thresholds as threshold
    on
        split.run_id = threshold.run_id
        and split.split_no = threshold.split_no
        and run.method <> 'cv-plus';
