-- One row per run: the ratio study's settings, and the split that its verdicts come from.
create view ratio_profiles as
select
    setting.run_id,
    setting.profile,
    setting.confidence,
    setting.group_tolerance,
    setting.min_sales,
    setting.split_no,
    split.regime,
    (
        select count(*) from stored_intervals as tested
        where
            tested.run_id = setting.run_id
            and tested.split_no = setting.split_no
            and tested.valuation <= 0
    ) as n_not_positive
from stored_ratio_settings as setting
inner join stored_splits as split
    on setting.run_id = split.run_id and setting.split_no = split.split_no;
