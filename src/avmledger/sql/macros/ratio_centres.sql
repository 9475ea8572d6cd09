-- Each sale's ratio beside its group's median. `scope` is all, split (only the split that verdicts
-- come from) or verdicts (there, only what they need). `trimmed` first drops ratios over 3
-- interquartile ranges beyond their group's quartiles.
create macro ratio_centres(scope, trimmed) as table
with ratios as (
    select
        placed.run_id,
        placed.regime,
        placed.split_no,
        placed.subgroup_no,
        placed.kind,
        placed.price,
        placed.valuation,
        placed.valuation / placed.price as ratio
    from subgroup_sales as placed
    inner join stored_ratio_settings as setting on placed.run_id = setting.run_id
    where placed.valuation > 0 and (scope = 'all' or placed.split_no = setting.split_no)
),

fences as (
    select
        run_id,
        regime,
        split_no,
        subgroup_no,
        quantile_cont(ratio, [0.25, 0.75]) as quartiles
    from ratios
    where trimmed
    group by run_id, regime, split_no, subgroup_no
),

kept as (
    select ratios.*
    from ratios
    left join fences using (run_id, regime, split_no, subgroup_no)
    where
        not trimmed
        or ratios.ratio between
        fences.quartiles[1] - 3 * (fences.quartiles[2] - fences.quartiles[1])
        and fences.quartiles[2] + 3 * (fences.quartiles[2] - fences.quartiles[1])
),

centres as (
    select
        run_id,
        regime,
        split_no,
        subgroup_no,
        count(*) as n,
        median(ratio) as centre
    from kept
    group by run_id, regime, split_no, subgroup_no
)

select
    kept.*,
    centres.n,
    centres.centre,
    (kept.price + kept.valuation / centres.centre) / 2 as worth
from kept
inner join centres using (run_id, regime, split_no, subgroup_no);
