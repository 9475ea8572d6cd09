-- For supplied figures, the finding on sales that have several rows with different figures. Every
-- row counts, so a supplier could weigh its hits over its misses, and only a few can be let pass.
create view extra_row_findings as
select
    run.run_id,
    'supplied' as regime,
    'timing' as topic,
    'extra_rows' as statistic,
    dataset.n_sales::bigint as n_sales,
    run.n_extra_rows / dataset.n_sales as estimate,
    'unclear' as verdict,
    run.max_faulty_share as range_high,
    case when estimate > range_high + 1e-12 then 'several_values' else 'within_tolerance' end
        as reason,
    case when reason = 'several_values' then 'claim' else 'screen' end as role
from stored_runs as run
inner join stored_datasets as dataset on run.dataset_id = dataset.dataset_id
where run.n_extra_rows > 0;
