-- A run's findings, with the direction and the width of those on coverage.
select
    finding.topic,
    finding.statistic,
    finding.regime,
    finding.kind,
    finding.dimension,
    finding.subgroup,
    finding.n_sales,
    finding.estimate,
    finding.ci_low,
    finding.ci_high,
    finding.verdict,
    test.above_rate,
    test.below_rate,
    test.mean_width,
    finding.subgroup_no,
    finding.is_binding,
    finding.role,
    finding.range_low,
    finding.range_high,
    finding.reason,
    finding.sales_needed,
    finding.is_promised,
    finding.holds_back,
    finding.severity
from findings as finding
left join coverage_tests as test
    on
        finding.statistic = 'coverage'
        and finding.run_id = test.run_id
        and finding.regime = test.regime
        and finding.subgroup_no = test.subgroup_no
where finding.run_id = $run_id
order by
    finding.topic, finding.subgroup_no, finding.regime, finding.statistic, finding.dimension,
    finding.subgroup;
