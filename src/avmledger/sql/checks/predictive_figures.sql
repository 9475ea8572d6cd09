-- Each issued FSD and probability follows from the errors of the sales that calibrate its group,
-- each in half-widths of its own interval. A count is taken just inside and just outside its ends.
-- Only for runs with rows in stored_valuations.
with threshold as materialized (
    select
        live.*,
        calibration.split_no,
        calibration.market_factor,
        run.is_log_scale
    from live_thresholds as live
    inner join live_calibrations as calibration using (run_id, calibration_no)
    inner join stored_runs as run using (run_id)
    where live.run_id = $run_id and 0 between $first_split and $last_split
),

calibrating as (
    select
        threshold.calibration_no,
        threshold.group_no,
        sale.price,
        sale.base_low,
        sale.base_high,
        sale.spread
    from threshold
    inner join live_split_sales() as sale using (run_id, split_no, group_no)
    where threshold.set_in = 0
    union all
    select
        threshold.calibration_no,
        threshold.group_no,
        sale.price / sale.market_factor as price,
        sale.base_low,
        sale.base_high,
        sale.spread
    from threshold
    inner join live_scores as sale
        on
            threshold.run_id = sale.run_id
            and threshold.set_in = sale.calibration_no
            and threshold.group_no = sale.group_no
),

errors as materialized (
    select
        calibrating.calibration_no,
        calibrating.group_no,
        on_scale(calibrating.base_low, threshold.is_log_scale) as low,
        on_scale(calibrating.base_high, threshold.is_log_scale) as high,
        (on_scale(calibrating.price, threshold.is_log_scale) - (low + high) / 2)
        / greatest((high - low) / 2 + threshold.q * calibrating.spread, 1e-12) as error,
        count(*) over (
            partition by calibrating.calibration_no, calibrating.group_no order by error
        ) as n_up_to
    from calibrating
    inner join threshold using (calibration_no, group_no)
    where isfinite(threshold.q)
),

spreads as (
    select
        calibration_no,
        group_no,
        count(*) as m,
        stddev_pop(error) as sd
    from errors
    group by calibration_no, group_no
),

issued as materialized (
    select
        stored.*,
        threshold.is_log_scale,
        threshold.market_factor,
        spreads.m,
        spreads.sd,
        on_scale(coalesce(stored.base_low, stored.valuation), threshold.is_log_scale) as low,
        on_scale(coalesce(stored.base_high, stored.valuation), threshold.is_log_scale) as high,
        greatest((high - low) / 2 + threshold.q * coalesce(stored.spread, 1), 1e-12) as unit
    from stored_valuations as stored
    left join threshold using (run_id, calibration_no, group_no)
    left join spreads using (calibration_no, group_no)
    where
        stored.run_id = $run_id and stored.is_claimed is not null
        and 0 between $first_split and $last_split
),

ends as (
    select
        *,
        unnest([1, 2, 3, 4, 5, 6]) as end_no,
        [valuation / 1.1, valuation / 0.9, below / market_factor][(end_no + 1) // 2] as amount
    from issued
    where m is not null
),

probes as (
    select
        valuation_no,
        calibration_no,
        group_no,
        end_no,
        (
            on_scale(amount, is_log_scale) - (low + high) / 2
            + (1 - 2 * (end_no % 2)) * 1e-11 * (abs(low) + abs(high) + unit)
        ) / unit as error
    from ends
    where amount > 0
),

counted as (
    select
        probes.valuation_no,
        max(coalesce(errors.n_up_to, 0)) filter (where probes.end_no = 3)
        - max(coalesce(errors.n_up_to, 0)) filter (where probes.end_no = 2) as fewest_within,
        max(coalesce(errors.n_up_to, 0)) filter (where probes.end_no = 4)
        - max(coalesce(errors.n_up_to, 0)) filter (where probes.end_no = 1) as most_within,
        max(coalesce(errors.n_up_to, 0)) filter (where probes.end_no = 5) as fewest_below,
        max(coalesce(errors.n_up_to, 0)) filter (where probes.end_no = 6) as most_below
    from probes
    asof left join errors
        on
            probes.calibration_no = errors.calibration_no
            and probes.group_no = errors.group_no
            and probes.error >= errors.error
    group by probes.valuation_no
),

redone as (
    select
        issued.*,
        counted.* exclude (valuation_no),
        case
            when issued.is_log_scale then issued.unit * issued.sd
            when issued.valuation > 0 then issued.unit * issued.sd / issued.valuation
        end as expected_fsd,
        issued.p_within_10 * (issued.m + 1) as n_within,
        issued.p_below * (issued.m + 1) - 0.5 as n_below
    from issued
    left join counted using (valuation_no)
)

select
    entry_no,
    'stored_valuations' as table_name,
    concat(
        'valuation ', valuation_no, ' has an FSD of ', fsd, ' and probabilities of ', p_within_10,
        ' and ', p_below, ', but its ', m, ' calibration errors give ', expected_fsd, ', with ',
        most_within, ' within 10% and ', most_below, ' below'
    ) as problem
from redone
where
    not coalesce(
        n_below between fewest_below - 1e-6 and most_below + 1e-6,
        p_below is null and most_below is null
    )
    or not is_claimed and not (
        coalesce(abs(fsd - expected_fsd) <= 1e-9 * (1 + fsd), coalesce(fsd, expected_fsd) is null)
        and coalesce(
            n_within between fewest_within - 1e-6 and most_within + 1e-6,
            p_within_10 is null and most_within is null
        )
    );
