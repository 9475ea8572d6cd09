-- The finding on horizontal equity. Neighbours always err a little alike, so it fails only if the
-- error that they share is shown to be over the tolerance for a group's level.
create view spatial_findings as
with tested as (
    select
        equity.*,
        least(pow(setting.group_tolerance / equity.scatter, 2), 1) as max_i,
        equity.morans_i - refuting_z(standard.false_alarm_rate, 1) * equity.standard_error > max_i
            as is_refuted,
        normal_quantile((1 + setting.confidence) / 2) * equity.standard_error as margin,
        doubt(
            true, equity.morans_i, equity.morans_i - margin, equity.morans_i + margin, null, max_i,
            standard.share_margin
        ) as doubt
    from horizontal_equity as equity
    inner join stored_ratio_settings as setting on equity.run_id = setting.run_id
    inner join run_standards as standard on equity.run_id = standard.run_id
    where equity.morans_i is not null
)

select
    run_id,
    'supplied' as regime,
    'ratio' as topic,
    'morans_i' as statistic,
    n_sites as n_sales,
    morans_i as estimate,
    morans_i - margin as ci_low,
    morans_i + margin as ci_high,
    verdict_given(is_refuted, doubt) as verdict,
    'screen' as role,
    max_i as range_high,
    case when not is_refuted then doubt end as reason
from tested;
