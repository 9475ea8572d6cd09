-- Each recalibration used just the sales that it should have, as they stood, with the right market
-- level for each, and has the right market factor, aim and latest date. The constants are those of
-- audit/tracking.py. Format 1 did not follow the market.
-- Only for runs with rows in stored_calibrations.
with calibration as materialized (
    select
        live.*,
        run.level,
        run.is_log_scale,
        profile.has_ranges,
        stored.market_factor is not null as follows_market,
        (
            select count(*) from stored_thresholds as threshold
            where threshold.run_id = live.run_id and threshold.split_no = live.split_no
        ) as n_groups
    from live_calibrations as live
    inner join stored_calibrations as stored using (run_id, calibration_no)
    inner join stored_runs as run using (run_id)
    inner join run_profiles as profile using (run_id)
    where live.run_id = $run_id and 0 between $first_split and $last_split
),

fits as materialized (
    select * from stored_scores
    where
        run_id = $run_id and split_no in (select calibration.split_no from calibration)
),

-- The price of a sale that another fit valued is scaled by that fit's level over this one's.
alike as (
    select
        one.split_no,
        other.split_no as other_no,
        median(other.valuation / one.valuation) as fit_ratio
    from fits as one
    inner join fits as other on one.sale_no = other.sale_no
    group by one.split_no, other.split_no
),

seen as materialized (
    select
        calibration.calibration_no,
        sale.settlement_no,
        sale.first_entry_no,
        sale.sold_on,
        sale.price * alike.fit_ratio as price,
        alike.fit_ratio,
        md5(sale.property_id) as tie_break,
        matched.covered,
        issued.valuation_no,
        issued.valuation,
        issued.group_no
    from calibration
    inner join recorded_sales() as sale
        on
            calibration.original_entry_no > sale.first_entry_no
            and calibration.entry_no > sale.entry_no
            and calibration.entry_no < coalesce(sale.replaced_in, 2147483647)
    inner join stored_matches as matched on sale.settlement_no = matched.settlement_no
    inner join stored_valuations as issued
        on matched.run_id = issued.run_id and matched.valuation_no = issued.valuation_no
    inner join calibration as issuing on issued.calibration_no = issuing.calibration_no
    inner join alike on calibration.split_no = alike.split_no and issuing.split_no = alike.other_no
    where
        calibration.follows_market and not calibration.has_ranges
        and matched.run_id = $run_id and matched.outcome = 'scored'
),

pooled as (
    select
        calibration_no,
        settlement_no,
        null as sale_no,
        sold_on,
        tie_break,
        price,
        fit_ratio,
        valuation,
        group_no
    from seen
    union all
    select
        calibration.calibration_no,
        null as settlement_no,
        sale.sale_no,
        sale.sold_on,
        null as tie_break,
        sale.price,
        1 as fit_ratio,
        sale.valuation,
        sale.group_no
    from calibration
    inner join live_split_sales() as sale using (run_id, split_no)
    where calibration.calibration_no in (select seen.calibration_no from seen)
),

ordered as (
    select
        pooled.*,
        calibration.level,
        ln(pooled.price / nullif(greatest(pooled.valuation, 0), 0)) as error,
        row_number() over (
            partition by pooled.calibration_no
            order by
                pooled.settlement_no is null asc, pooled.sold_on desc nulls last,
                pooled.tie_break desc, pooled.sale_no desc
        ) as position,
        count(pooled.settlement_no) over (partition by pooled.calibration_no) as n_settled,
        max(pooled.sold_on) filter (where pooled.settlement_no is not null)
            over (partition by pooled.calibration_no) as newest
    from pooled
    inner join calibration using (calibration_no)
    where
        pooled.price <= 5 * pooled.valuation and pooled.valuation <= 5 * pooled.price
        and pooled.group_no between 0 and calibration.n_groups - 1
    qualify
        conformal_rank(n_settled, calibration.level) <= n_settled
        and position <= ceil(round(
            greatest(200, 20 * calibration.n_groups) / (1 - calibration.level), 4
        ))
),

blocked as materialized (
    select
        *,
        count(*) over of_source as n_of_source,
        (position - min(position) over of_source) * greatest(1, n_of_source // 100) // n_of_source
            as block_no,
        count(*) over (partition by calibration_no, group_no) as m,
        position <= 50 or (settlement_no is not null and sold_on > newest - 30) as is_recent
    from ordered
    window of_source as (partition by calibration_no, settlement_no is null)
),

wanted as (
    select
        calibration_no,
        group_no,
        coalesce(settlement_no, -sale_no) as sale_key,
        exp(median(error) over (partition by calibration_no, settlement_no is null, block_no))
        / fit_ratio as market_factor
    from blocked
    qualify conformal_rank(m, level) <= m
),

used as (
    select
        scored.calibration_no,
        scored.market_factor,
        coalesce(scored.settlement_no, -scored.sale_no) as sale_key
    from live_scores as scored
    inner join stored_live_thresholds using (run_id, calibration_no, group_no)
    inner join calibration using (run_id, calibration_no)
    where calibration.follows_market
),

misused as (
    select
        calibration_no,
        count(*) as n_wrong
    from wanted
    full join used using (calibration_no, sale_key)
    where not agrees(used.market_factor, wanted.market_factor, 0)
    group by calibration_no
),

levelled as (
    select
        calibration_no,
        exp(median(error) filter (where is_recent)) as market_factor,
        max(newest) as newest
    from blocked
    group by calibration_no
),

-- For each calibration, the last version before it of every earlier one.
versions as materialized (
    select
        calibration.calibration_no,
        earlier.original_no,
        max(earlier.calibration_no) as version_no,
        max(earlier.original_entry_no) as original_entry_no,
        arg_max(earlier.aim, earlier.calibration_no) as aim,
        arg_max(earlier.market_factor, earlier.calibration_no) as market_factor
    from calibration
    inner join calibration as earlier
        on
            calibration.calibration_no > earlier.calibration_no
            and calibration.original_no > earlier.original_no
    group by calibration.calibration_no, earlier.original_no
),

previous as (
    select * from versions
    qualify original_no = max(original_no) over (partition by calibration_no)
),

-- An interval whose calibration has been redone counts as it would have been issued.
steering as (
    select
        seen.calibration_no,
        count(*) as n_sales,
        count(*) filter (where case
            when versions.version_no = issued.calibration_no then not seen.covered
            else conformal_score(
                seen.price / versions.market_factor, coalesce(issued.base_low, issued.valuation),
                coalesce(issued.base_high, issued.valuation), coalesce(issued.spread, 1),
                issuing.is_log_scale
            ) > threshold.q + 1e-9 * (1 + abs(threshold.q))
        end) as n_missed
    from seen
    inner join previous on seen.calibration_no = previous.calibration_no
    inner join stored_valuations as issued
        on issued.run_id = $run_id and seen.valuation_no = issued.valuation_no
    inner join calibration as issuing on issued.calibration_no = issuing.calibration_no
    inner join versions
        on
            seen.calibration_no = versions.calibration_no
            and issuing.original_no = versions.original_no
    left join live_thresholds as threshold
        on
            threshold.run_id = $run_id
            and versions.version_no = threshold.calibration_no
            and seen.group_no = threshold.group_no
    where seen.first_entry_no > previous.original_entry_no and isfinite(issued.upper_bound)
    group by seen.calibration_no
),

expected as (
    select
        calibration.*,
        levelled.newest,
        coalesce(misused.n_wrong, 0) as n_wrong,
        coalesce(levelled.market_factor, 1) as expected_factor,
        1 - calibration.level as alpha,
        coalesce(
            (steering.n_missed - alpha * steering.n_sales)
            / greatest(250 / alpha, 6 * steering.n_sales),
            0
        ) as step,
        case
            when levelled.newest is null then calibration.level
            else least(greatest(previous.aim + step, calibration.level), 1 - alpha / 4)
        end as expected_aim
    from calibration
    left join levelled using (calibration_no)
    left join misused using (calibration_no)
    left join previous using (calibration_no)
    left join steering using (calibration_no)
    where calibration.follows_market
)

select
    entry_no,
    'stored_calibrations' as table_name,
    concat(
        'calibration ', calibration_no, ' has market factor ', market_factor, ' and aim ', aim,
        ' up to ', latest_sold_on, ', but its sales give ', expected_factor, ' and ', expected_aim,
        ' up to ', newest, ', and ', n_wrong, ' of them are left out, added or wrongly centred'
    ) as problem
from expected
where
    n_wrong > 0
    or not agrees(market_factor, expected_factor, 0)
    or abs(aim - expected_aim) > 1e-8
    or (newest is not null and latest_sold_on is distinct from newest);
