-- Stated and realised FSD, for all sales and then each band, with the verdict on its coverage.
select
    bucket.subgroup,
    bucket.n_sales,
    bucket.stated_fsd,
    bucket.realised_fsd,
    bucket.coverage,
    test.verdict
from fsd_buckets as bucket
inner join coverage_tests as test using (run_id, subgroup_no)
where bucket.run_id = $run_id and test.regime = 'supplied'
order by bucket.subgroup_no;
