-- Each day's market level follows from the one before and from that day's errors alone.
-- Only for runs with rows in stored_market_levels.
with steps as (
    select
        *,
        first_value(typical_error) over days as split_error,
        lag(log_level, 1, 0) over days as level_before,
        -- What was left unknown, and a wander of 0.7% a month since, or over 90 days at first.
        lag(weight * typical_error ** 2 / n_sales, 1, 0) over days
        + 0.007 ** 2 / 30 * least(365, coalesce(sold_on - lag(sold_on) over days, 90))
            as uncertainty
    from stored_market_levels
    where run_id = $run_id and split_no between $first_split and $last_split
    window days as (partition by split_no order by sold_on)
),

split_errors as (
    select
        entry_no,
        split_no,
        min(split_error) as cap_unit
    from steps
    group by all
),

valued as (
    select
        split_no,
        sale_no,
        valuation
    from stored_scores
    where run_id = $run_id and split_no between $first_split and $last_split
    union all
    select
        split_no,
        sale_no,
        valuation
    from stored_intervals
    where run_id = $run_id and split_no between $first_split and $last_split
),

daily as (
    select
        split.entry_no,
        valued.split_no,
        sale.sold_on,
        count(*) as n_found,
        avg(
            greatest(
                -2 * split.cap_unit, least(2 * split.cap_unit, ln(sale.price / valued.valuation))
            )
        ) as surprise
    from valued
    inner join split_errors as split on valued.split_no = split.split_no
    inner join stored_sales as sale
        on sale.dataset_id = $dataset_id and valued.sale_no = sale.sale_no
    group by all
),

redone as (
    select
        entry_no,
        split_no,
        sold_on,
        steps.n_sales,
        steps.weight,
        steps.log_level,
        daily.n_found,
        steps.typical_error = steps.split_error
        and count(*) over (partition by split_no, sold_on) = 1 as is_consistent,
        steps.uncertainty / (steps.uncertainty + steps.split_error ** 2 / daily.n_found) as due,
        steps.level_before + steps.weight * daily.surprise as expected
    from steps
    full join daily using (entry_no, split_no, sold_on)
)

select
    entry_no,
    'stored_market_levels' as table_name,
    concat(
        'on ', sold_on, ' split ', split_no, ' has level ', log_level, ' from ',
        coalesce(n_sales, 0), ' sales with weight ', weight, ', but its ', coalesce(n_found, 0),
        ' sales give ', expected, ' with weight ', due
    ) as problem
from redone
where
    not coalesce(
        is_consistent and n_sales = n_found
        and agrees(weight, due, 1) and agrees(log_level, expected, 1),
        false
    );
