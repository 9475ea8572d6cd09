-- How many groups are shown to fare worse than their reference.
select count(distinct subgroup_no) as n_groups
from fair_lending
where
    run_id = $run_id
    and (
        (measure = 'coverage' and regime = $regime and ci_high < 0)
        or (measure = 'hit_rate' and ci_high < 0)
        or (measure = 'undervalued' and regime = $valuation_regime and ci_low > 0)
    );
