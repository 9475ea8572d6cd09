-- For supplied figures, the findings on whether the test is fair: whether the values came before
-- the sales, whether they copy the prices, whether the market moved in between, and whether the
-- rows were chosen fairly.
create view timing_findings as
with dated as (
    select
        claim.run_id,
        strata.subgroup_no as stratum_no,
        -- A month, quarter or year of sale is read as its first day, but may end this much later.
        case
            when dayofyear(sale.sold_on) = 1 then 365
            when day(sale.sold_on) = 1 and month(sale.sold_on) % 3 = 1 then 91
            when day(sale.sold_on) = 1 then 30
            when sale.sold_on is not null then 0
        end as leeway,
        -- A placeholder, such as 1900-01-01, does not show which came first. A roll's can be old.
        case
            when
                abs(sale.sold_on - claim.valued_on) <= 20 * 365
                or not list_contains(profile.binding_topics, 'timing')
                then sale.sold_on - claim.valued_on
        end as days,
        -- A token price must not pass for a trend.
        greatest(-1, least(1, ln(sale.price / claim.valuation))) as error
    from stored_claims as claim
    inner join stored_runs as run on claim.run_id = run.run_id
    inner join stored_sales as sale
        on run.dataset_id = sale.dataset_id and claim.sale_no = sale.sale_no
    inner join run_profiles as profile on claim.run_id = profile.run_id
    left join sale_strata as strata
        on claim.run_id = strata.run_id and claim.sale_no = strata.sale_no
    where claim.valuation is not null
),

-- The trend is taken within strata, or a change in their mix would pass for one.
by_stratum as (
    select
        run_id,
        count(days) as n_dated,
        regr_sxx(error, days) as sxx,
        regr_sxy(error, days) as sxy,
        regr_syy(error, days) as syy
    from dated
    group by run_id, stratum_no
),

trends as (
    select
        run_id,
        sum(sxy) / sum(sxx) as slope,
        sqrt(
            greatest(0, sum(syy) / sum(sxx) - slope * slope)
            / greatest(sum(n_dated) - count(sxx) - 1, 1)
        ) as slope_se
    from by_stratum
    group by run_id
),

-- Only most of the dates can show that a first day stands for more.
usual as (
    select
        run_id,
        quantile_disc(leeway, 0.5) as leeway
    from dated
    group by run_id
),

timed as (
    select
        dated.run_id,
        count(*) as n_sales,
        count(*) filter (where dated.days < -least(dated.leeway, usual.leeway)) / count(*)
            as share_after_sale,
        count(*) filter (where dated.days < 0) / count(*) - share_after_sale as share_unordered,
        1 - count(dated.days) / count(*) as share_undated,
        count(*) filter (where dated.days = 0) / count(*) as share_on_day,
        avg((abs(dated.error) <= 0.01)::double) as share_at_price,
        quantile_cont(abs(dated.days), 0.9) / 30.4375 as months_apart,
        finite_or_null(any_value(trends.slope) * avg(dated.days)) as movement,
        finite_or_null(any_value(trends.slope_se) * abs(avg(dated.days))) as movement_se
    from dated
    inner join usual on dated.run_id = usual.run_id
    inner join trends on dated.run_id = trends.run_id
    group by dated.run_id
),

stacked as (
    select
        timed.*,
        standard.is_time_adjusted,
        timed.n_sales >= standard.min_sales as is_adequate,
        timed.share_undated <= standard.max_faulty_share + 1e-12 as is_dated,
        timed.share_undated + timed.share_unordered <= standard.max_faulty_share + 1e-12
            as is_ordered,
        list_contains(profile.binding_topics, 'timing') as claims_blindness,
        coalesce(effect.error_effect, 1) as design_effect,
        refuting_z(standard.false_alarm_rate, 1) as z,
        peak.close_share > standard.max_close_share as is_too_accurate,
        peak.n_near,
        peak.n_around,
        unnest([
            'valued_after_sale', 'months_apart', 'market_movement', 'copied_prices', 'near_price'
        ]) as statistic,
        unnest([
            case when timed.share_after_sale > 0 or is_ordered then timed.share_after_sale end,
            case when is_dated then timed.months_apart end,
            exp(least(timed.movement, 10)) - 1,
            peak.n_near / greatest(peak.n_around - peak.n_near, 1),
            greatest(peak.near_share, timed.share_at_price)
        ]) as estimate,
        unnest([
            standard.max_faulty_share, standard.max_window_months, standard.max_market_movement,
            standard.max_copy_ratio, standard.max_near_share
        ]) as range_high
    from timed
    inner join run_standards as standard on timed.run_id = standard.run_id
    inner join run_profiles as profile on timed.run_id = profile.run_id
    inner join error_peaks as peak on timed.run_id = peak.run_id
    left join stored_design_effects as effect
        on timed.run_id = effect.run_id and effect.regime = 'supplied' and effect.subgroup_no = 0
),

tested as (
    select
        *,
        coalesce(case statistic
            when 'valued_after_sale' then claims_blindness and estimate > range_high + 1e-12
            when 'market_movement'
                then
                    is_adequate
                    and abs(movement) - z * movement_se * sqrt(design_effect) > ln(1 + range_high)
            when 'copied_prices'
                then
                    n_around > 0
                    and excess_z(
                        n_near / n_around, n_around / design_effect, range_high / (1 + range_high)
                    ) > z
            when 'near_price' then excess_z(estimate, n_sales / design_effect, range_high) > z
        end, false) as is_refuted,
        case
            when statistic = 'valued_after_sale'
                then case
                    when share_after_sale > 0 and claims_blindness then 'dated_after_sale'
                    when share_after_sale > 0 then 'roll_after_sales'
                    when not is_dated then 'no_dates'
                    when not is_ordered then 'no_days'
                    -- Such dates only repeat the sales' own.
                    when share_on_day > 0.5 and claims_blindness then 'dated_on_sale'
                    when is_too_accurate and is_adequate then 'too_accurate'
                end
            when statistic = 'months_apart'
                then case
                    when not is_dated then 'no_dates'
                    when estimate > range_high and not is_time_adjusted then 'not_time_adjusted'
                end
            when not is_adequate then 'too_few_sales'
            when abs(estimate) <= range_high then null
            when statistic <> 'market_movement' then 'outside_range'
            when abs(movement) > z * movement_se then 'not_time_adjusted'
            else 'too_few_sales'
        end as doubt
    from stacked
    where statistic <> 'market_movement' or (movement is not null and not is_time_adjusted)
)

select
    run_id,
    n_sales,
    statistic,
    estimate,
    verdict_given(is_refuted, doubt) as verdict,
    'supplied' as regime,
    'timing' as topic,
    case when statistic = 'valued_after_sale' and claims_blindness then 'claim' else 'screen' end
        as role,
    case when statistic = 'market_movement' then -range_high end as range_low,
    range_high,
    case when not is_refuted or statistic = 'market_movement' then doubt end as reason
from tested
union all by name
select * from row_findings; -- noqa: AM04
