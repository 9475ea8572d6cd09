-- Every data row of a supplier's own file either speaks for a sale or has a reason, and not both.
with placed as (
    select distinct
        run_id,
        source_row
    from stored_claims
    where source_row is not null
    union all
    select
        run_id,
        source_row
    from stored_unused_rows
),

counted as (
    select
        run_id,
        count(*) as n_rows,
        count(distinct source_row) as n_distinct
    from placed
    group by run_id
)

select
    run.entry_no,
    'stored_unused_rows' as table_name,
    concat(
        'run ', run.run_id, ' accounts for ', counted.n_rows, ' rows of its supplier''s file, ',
        counted.n_distinct, ' of them distinct, but it had ', run.settings ->> '$.file.n_rows'
    ) as problem
from stored_runs as run
left join counted on run.run_id = counted.run_id
where
    counted.n_rows <> counted.n_distinct
    or counted.n_rows::varchar is distinct from (run.settings ->> '$.file.n_rows');
