-- Each bound of a split method follows from the valuation and the threshold.
with stretched as (
    select
        run.entry_no,
        run.is_log_scale,
        tested.*,
        shifted(tested.base_low, -threshold.q * tested.spread, run.is_log_scale) as low,
        shifted(tested.base_high, threshold.q * tested.spread, run.is_log_scale) as high,
        tested.valuation <= threshold.valuation_above
        or tested.valuation > threshold.valuation_up_to as is_misplaced
    from tested_sales as tested
    inner join stored_runs as run on tested.run_id = run.run_id
    left join stored_thresholds as threshold
        on
            tested.run_id = threshold.run_id
            and tested.split_no = threshold.split_no
            and tested.group_no = threshold.group_no
    where
        tested.run_id between $first_run and $last_run
        and tested.split_no between $first_split and $last_split
        and run.method <> 'cv-plus' and tested.regime not in ('supplied', 'unadjusted')
),

uncrossed as (
    select
        *,
        -- Bounds that cross meet in the middle.
        case
            when low <= high then null
            when is_log_scale then sqrt(low * high)
            else (low + high) / 2
        end as middle
    from stretched
)

select
    entry_no,
    'stored_intervals' as table_name,
    concat(
        'sale ', sale_no, ' in split ', split_no, ' has bounds ', lower_bound, ' and ',
        upper_bound, ', but the threshold for its valuation gives ', coalesce(middle, low), ' and ',
        coalesce(middle, high)
    ) as problem
from uncrossed
where
    is_misplaced
    or not agrees(lower_bound, coalesce(middle, low), price)
    or not agrees(upper_bound, coalesce(middle, high), price);
