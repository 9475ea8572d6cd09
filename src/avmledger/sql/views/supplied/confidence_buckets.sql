-- One row per band of confidence score, and one for the whole: the share of values that the scores
-- say are within 10% of the price, beside the share that are.
create view confidence_buckets as
select
    moments.run_id,
    subgroup.subgroup,
    moments.n_scored as n_sales,
    moments.stated_ppe10,
    moments.ppe10,
    moments.lowest_score,
    moments.highest_score,
    moments.subgroup_no
from stated_moments as moments
inner join stored_subgroups as subgroup
    on moments.run_id = subgroup.run_id and moments.subgroup_no = subgroup.subgroup_no
where moments.n_scored > 0 and subgroup.kind in ('all', 'stated_confidence');
