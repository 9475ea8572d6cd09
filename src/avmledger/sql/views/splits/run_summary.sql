-- One row per regime and metric. The spread over splits shows sensitivity to the partition, not
-- sampling error. Supplied figures also get the metrics of `accuracy`.
create view run_summary as
with supplied as (
    select
        run_id,
        regime,
        unnest([
            'hit_rate', 'mean_error', 'median_error', 'mdape', 'ppe10', 'ppe20', 'right_tail'
        ]) as metric,
        unnest([hit_rate, mean_error, median_error, mdape, ppe10, ppe20, right_tail]) as figure
    from accuracy
    where regime in ('supplied', 'unadjusted') and subgroup_no = 0
)

select
    run_id,
    regime,
    metric,
    mean,
    sd,
    min,
    max,
    n_splits
from regime_summary
union all
select
    run_id,
    regime,
    metric,
    figure as mean,
    null as sd,
    figure as min,
    figure as max,
    1 as n_splits
from supplied;
