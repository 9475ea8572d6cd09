-- One row per split and subgroup: the sums that the ratio statistics are made of. Those that
-- compare cheap with dear properties are left out of value bands, where they mislead.
create macro ratio_moments(scope, trimmed) as table
with centred as materialized (
    select * from ratio_centres(scope, trimmed)
),

moments as (
    select
        run_id,
        regime,
        split_no,
        subgroup_no,
        kind,
        n,
        centre,
        list_sort(list(ratio)) as sorted,
        avg(ratio) as mean_ratio,
        var_samp(ratio) as var_ratio,
        avg(abs(ratio - centre)) as deviation,
        avg((abs(ratio / centre - 1) <= 0.02 + 1e-12)::double) as near_median,
        sum(valuation) / sum(price) as weighted,
        avg(price) as mean_price,
        var_samp(price) as var_price,
        var_samp(valuation) as var_valuation,
        covar_samp(valuation, price) as cov_valuation_price,
        covar_samp(ratio, valuation) as cov_ratio_valuation,
        covar_samp(ratio, price) as cov_ratio_price,
        var_samp(log2(worth)) as var_worth,
        covar_samp(ratio, log2(worth)) as cov_ratio_worth
    from centred
    group by run_id, regime, split_no, subgroup_no, kind, n, centre
),

ranked as (
    select
        *,
        rank() over by_price + count(*) over by_price as twice_price_rank,
        row_number() over (
            partition by run_id, regime, split_no, subgroup_no order by worth, ratio
        ) as worth_rank,
        case when n > 500 then 10 when n > 50 then 4 when n >= 20 then 2 end as n_parts
    from centred
    where kind = 'all' or (kind <> 'value_band' and scope <> 'verdicts')
    window by_price as (partition by run_id, regime, split_no, subgroup_no order by price)
),

ends as (
    select
        *,
        worth_rank <= (n - 1) // n_parts + 1 as is_bottom,
        worth_rank > (n_parts - 1) * (n - 1) // n_parts + 1 as is_top
    from ranked
),

vertical as (
    select
        run_id,
        regime,
        split_no,
        subgroup_no,
        sum((twice_price_rank - n - 1) * valuation) / sum(valuation)
        / (sum((twice_price_rank - n - 1) * price) / sum(price)) as mki,
        median(ratio) filter (where is_top) as top_median,
        median(ratio) filter (where is_bottom) as bottom_median,
        var_samp(ln(ratio)) filter (where is_top) / count(*) filter (where is_top) as top_var,
        var_samp(ln(ratio)) filter (where is_bottom)
        / count(*) filter (where is_bottom) as bottom_var
    from ends
    group by run_id, regime, split_no, subgroup_no
)

select
    moments.*,
    vertical.mki,
    100 * (vertical.top_median - vertical.bottom_median) / moments.centre as vei,
    100 / moments.centre * sqrt(
        pi() / 2 * pow(vertical.top_median, 2) * vertical.top_var
        + pi() / 2 * pow(vertical.bottom_median, 2) * vertical.bottom_var
    ) as vei_se
from moments
left join vertical using (run_id, regime, split_no, subgroup_no);
