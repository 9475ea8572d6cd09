-- For supplied figures, one row per check on their dates: the share set after the sale, and the
-- months between valuation and sale, over which the market may have moved.
create view timing_findings as
with timed as (
    select
        run_id,
        count(*) as n_sales,
        1 - count(valued_on - sold_on) / count(*) as share_undated,
        count(*) filter (where valued_on > sold_on) / count(*) as share_after_sale,
        quantile_cont(abs(valued_on - sold_on), 0.9) / 30.4375 as months_apart
    from claims
    where valuation is not null
    group by run_id
)

select
    timed.run_id,
    timed.n_sales,
    unnest(['valued_after_sale', 'months_apart']) as statistic,
    unnest([
        case
            when timed.share_after_sale > 0 or timed.share_undated = 0 then timed.share_after_sale
        end,
        case when timed.share_undated <= run.max_faulty_share then timed.months_apart end
    ]) as estimate,
    unnest([
        case
            when timed.share_after_sale > run.max_faulty_share + 1e-12 then 'fails'
            when timed.share_after_sale = 0 and timed.share_undated = 0 then 'holds'
            else 'unclear'
        end,
        case
            when timed.share_undated > run.max_faulty_share then 'unclear'
            when run.is_time_adjusted or timed.months_apart <= run.max_window_months then 'holds'
            else 'unclear'
        end
    ]) as verdict
from timed
inner join stored_runs as run on timed.run_id = run.run_id;
