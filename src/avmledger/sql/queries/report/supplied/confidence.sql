-- Stated and achieved PPE10, for all scored sales and then each band, with its verdict.
select
    bucket.subgroup,
    bucket.n_sales,
    bucket.stated_ppe10,
    bucket.ppe10,
    finding.verdict,
    bucket.lowest_score = bucket.highest_score as is_constant
from confidence_buckets as bucket
inner join findings as finding using (run_id, subgroup_no)
where bucket.run_id = $run_id and finding.statistic = 'confidence_gap'
order by bucket.subgroup_no;
