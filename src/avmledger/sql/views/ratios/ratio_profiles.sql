-- One row per run: the ratio study's settings, and the sales that its verdicts come from.
create view ratio_profiles as
select
    setting.run_id,
    profile.profile,
    setting.confidence,
    setting.group_tolerance,
    setting.min_sales,
    judged.split_no,
    judged.regime,
    count(*) filter (where judged.valuation <= 0) as n_not_positive,
    profile.edition
from stored_ratio_settings as setting
inner join run_profiles as profile on setting.run_id = profile.run_id
inner join judged_sales as judged on setting.run_id = judged.run_id
group by all;
