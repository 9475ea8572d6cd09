-- The findings on issued intervals that need no sale: the shares that are negative, unbounded or
-- too wide, and the age of the newest sale behind them. One that is withdrawn or superseded is
-- left out unless a sale scored it. A long history must not hide a bad file, so the latest is also
-- judged alone.
create view issued_findings as
with standing as (
    select
        issued.run_id,
        issued.entry_no,
        issued.valuation_no,
        issued.lower_bound,
        issued.upper_bound,
        issued.valuation * coalesce(calibration.market_factor, 1) as valuation,
        -- A supplier's own figures are fresh, and each settled sale tests them again.
        greatest(
            calibration.latest_sold_on,
            case when issued.is_claimed then max(sale.sold_on) over (partition by issued.run_id) end
        ) as latest_sold_on,
        sale.sold_on is not null as is_scored,
        correction.is_withdrawn is not true as is_kept,
        coalesce(correction.valued_on, issued.valued_on) as dated
    from stored_valuations as issued
    inner join stored_calibrations as calibration using (run_id, calibration_no)
    left join corrected_valuations() as correction using (run_id, valuation_no)
    left join scored_sales() as sale using (run_id, valuation_no)
    qualify
        is_scored
        or issued.valuation_no = max(issued.valuation_no) filter (where is_kept)
            over (partition by issued.run_id, issued.property_id, dated)
),

counted as (
    select
        standing.run_id,
        standing.entry_no,
        count(*) as n_issued,
        count(*) filter (where standing.lower_bound < 0 and isfinite(standing.upper_bound))
            as n_negative,
        count(*) filter (where isinf(standing.upper_bound)) as n_unbounded,
        count(*) filter (
            where
            standing.upper_bound - standing.lower_bound
            > run.max_relative_width * standing.valuation
        ) as n_wide,
        max(standing.dated) as last_valued_on,
        max(standing.latest_sold_on) as latest_sold_on
    from standing
    inner join stored_runs as run on standing.run_id = run.run_id
    group by standing.run_id, standing.entry_no
),

totals as (
    select
        run_id,
        sum(n_issued)::bigint as n_all,
        [sum(n_negative), sum(n_unbounded), sum(n_wide)] as of_all,
        arg_max(n_issued, entry_no) as n_latest,
        arg_max([n_negative, n_unbounded, n_wide], entry_no) as of_latest,
        max({ 'valued_on': last_valued_on, 'entry_no': entry_no, 'sold_on': latest_sold_on })
            as newest
    from counted
    group by run_id
),

listed as (
    select
        totals.*,
        unnest(['negative_bounds', 'unbounded', 'too_wide', 'run_age_months']) as statistic,
        unnest(totals.of_all) / totals.n_all as share,
        unnest(totals.of_latest) / totals.n_latest as latest_share,
        -- Undated sales are at least as old as their run.
        coalesce(totals.newest['sold_on'], entry.recorded_at::date) as known_up_to
    from totals
    inner join stored_runs as run on totals.run_id = run.run_id
    inner join stored_entries as entry on run.entry_no = entry.entry_no
),

measured as (
    select
        listed.*,
        listed.statistic = 'run_age_months' as is_age,
        listed.n_latest >= standard.min_sales and listed.latest_share > listed.share as is_latest,
        case
            when is_age then greatest(listed.newest['valued_on'] - listed.known_up_to, 0) / 30.4375
            when is_latest then listed.latest_share
            else listed.share
        end as estimate,
        case
            when is_age then 12
            when listed.statistic = 'too_wide' then standard.max_wide_share
            else standard.max_faulty_share
        end as range_high,
        case
            when is_age then listed.newest['valued_on'] > listed.known_up_to + interval 1 year
            else estimate > range_high + 1e-12
        end as is_refuted
    from listed
    inner join run_standards as standard on listed.run_id = standard.run_id
)

select
    run_id,
    statistic,
    case when is_latest then n_latest else n_all end as n_sales,
    estimate,
    verdict_given(is_refuted, null) as verdict,
    null::double as range_low,
    range_high
from measured
where not is_age or is_refuted or newest['sold_on'] is not null;
