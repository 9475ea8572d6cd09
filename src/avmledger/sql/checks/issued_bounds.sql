-- Each issued bound follows from the valuation, and the threshold and market factor in force when
-- it was recorded, or else is a range that the run's supplier claimed.
-- Only for runs with rows in stored_valuations.
with stretched as (
    select
        issued.*,
        run.is_log_scale,
        run.method = 'cv-plus' and threshold.set_in = 0 as is_cv_plus,
        profile.has_ranges,
        run.fsd_basis,
        run.fsd_multiple * issued.fsd as claimed_reach,
        coalesce(threshold.q, 'infinity'::double) * coalesce(issued.spread, 1) as reach,
        shifted(coalesce(issued.base_low, issued.valuation), -reach, run.is_log_scale)
        * own.market_factor as low,
        shifted(coalesce(issued.base_high, issued.valuation), reach, run.is_log_scale)
        * own.market_factor as high,
        issued.valuation <= threshold.valuation_above
        or issued.valuation > threshold.valuation_up_to as is_misplaced,
        (
            select max(calibration.calibration_no) from stored_calibrations as calibration
            where calibration.run_id = $run_id and calibration.entry_no <= issued.entry_no
        ) as in_force
    from stored_valuations as issued
    inner join stored_runs as run on issued.run_id = run.run_id
    inner join run_profiles as profile on issued.run_id = profile.run_id
    left join live_calibrations as own
        on issued.run_id = own.run_id and issued.calibration_no = own.calibration_no
    left join live_thresholds as threshold
        on
            issued.run_id = threshold.run_id
            and issued.calibration_no = threshold.calibration_no
            and issued.group_no = threshold.group_no
    where issued.run_id = $run_id and 0 between $first_split and $last_split
),

uncrossed as (
    select
        *,
        case
            when low <= high then null
            when is_log_scale then sqrt(low * high)
            else (low + high) / 2
        end as middle
    from stretched
)

select
    entry_no,
    'stored_valuations' as table_name,
    concat(
        'valuation ', valuation_no, ' has bounds ', lower_bound, ' and ', upper_bound,
        ' from calibration ', calibration_no, ', but calibration ', in_force, ' was in force, ',
        'and its threshold gives ', coalesce(middle, low), ' and ', coalesce(middle, high)
    ) as problem
from uncrossed
where
    calibration_no is distinct from in_force
    or is_misplaced
    or is_claimed is not true and is_cv_plus is not true and not (
        agrees(lower_bound, coalesce(middle, low), valuation)
        and agrees(upper_bound, coalesce(middle, high), valuation)
    )
union all
select
    entry_no,
    'stored_valuations' as table_name,
    concat(
        'valuation ', valuation_no, ' has bounds ', lower_bound, ' and ', upper_bound,
        ', which are not what its run''s supplier claimed'
    ) as problem
from stretched
where
    is_claimed <> has_ranges
    or is_claimed and not coalesce(case fsd_basis
        when 'value'
            then
                agrees(lower_bound, valuation * (1 - claimed_reach), valuation)
                and agrees(upper_bound, valuation * (1 + claimed_reach), valuation)
        when 'log'
            then
                agrees(lower_bound, valuation * exp(-claimed_reach), valuation)
                and agrees(upper_bound, valuation * exp(claimed_reach), valuation)
        when 'price'
            then
                agrees(valuation / lower_bound, 1 + claimed_reach, 1)
                and agrees(valuation / upper_bound, greatest(1 - claimed_reach, 0), 1)
        else lower_bound <= upper_bound
    end, false);
