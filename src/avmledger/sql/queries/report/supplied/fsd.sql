-- Stated and realised FSD, for all sales and then each band, with the verdicts on its coverage
-- and its size.
select
    bucket.subgroup,
    bucket.n_sales,
    bucket.stated_fsd,
    bucket.realised_fsd,
    bucket.coverage,
    test.verdict,
    finding.verdict as size_verdict
from fsd_buckets as bucket
inner join coverage_tests as test using (run_id, subgroup_no)
inner join findings as finding using (run_id, subgroup_no)
where bucket.run_id = $run_id and test.regime = 'supplied' and finding.statistic = 'fsd_ratio'
order by bucket.subgroup_no;
