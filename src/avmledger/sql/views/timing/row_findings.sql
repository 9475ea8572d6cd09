-- For supplied figures, the findings on rows that could flatter them: those that give a sale again,
-- which can weigh hits over misses, and those that a filter on the figures themselves left out.
-- Only a few of either can be let pass. A roll may lose as many as trimming may take.
create view row_findings as
with counted as (
    select
        run.run_id,
        unnest(['extra_rows', 'filtered_rows']) as statistic,
        unnest(['several_values', 'chosen_by_value']) as fault,
        unnest([run.n_extra_rows, run.n_filtered_rows]) as n_rows,
        unnest([0, run.n_filtered_rows]) + dataset.n_sales::bigint as n_sales,
        unnest([
            run.max_faulty_share,
            case
                when contains(run.binding_topics, 'timing') then run.max_faulty_share
                else greatest(run.max_faulty_share, run.max_trimmed_share)
            end
        ]) as range_high
    from stored_runs as run
    inner join stored_datasets as dataset on run.dataset_id = dataset.dataset_id
)

select
    run_id,
    'supplied' as regime,
    'timing' as topic,
    statistic,
    n_sales,
    n_rows / n_sales as estimate,
    'unclear' as verdict,
    range_high,
    case when estimate > range_high + 1e-12 then fault else 'within_tolerance' end as reason,
    case when reason = fault then 'claim' else 'screen' end as role
from counted
where n_rows > 0;
