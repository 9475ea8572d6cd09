-- The sales that were scored are the calibration sales, and those with intervals the test sales.
-- Equal counts and equal sums of hashes stand for equal sets.
with expected as (
    select
        assigned.run_id,
        assigned.split_no,
        assigned.role_no = 2 as is_test,
        count(*) as n_sales,
        sum(hash(assigned.sale_no)) as checksum
    from stored_assignments as assigned
    inner join stored_runs as run on assigned.run_id = run.run_id
    where
        assigned.run_id between $first_run and $last_run
        and assigned.split_no between $first_split and $last_split
        and assigned.role_no >= (run.method <> 'cv-plus')::integer
    group by all
),

recorded as (
    select
        run_id,
        split_no,
        false as is_test,
        count(*) as n_sales,
        sum(hash(sale_no)) as checksum
    from stored_scores
    where run_id between $first_run and $last_run and split_no between $first_split and $last_split
    group by all
    union all
    select
        run_id,
        split_no,
        true as is_test,
        count(*) as n_sales,
        sum(hash(sale_no)) as checksum
    from stored_intervals
    where run_id between $first_run and $last_run and split_no between $first_split and $last_split
    group by all
)

select
    run.entry_no,
    case when is_test then 'stored_intervals' else 'stored_scores' end as table_name,
    format(
        'the {} sales here in split {} are not the {} that were assigned to this role',
        coalesce(recorded.n_sales, 0), split_no, coalesce(expected.n_sales, 0)
    ) as problem
from expected
full join recorded using (run_id, split_no, is_test)
left join stored_runs as run using (run_id)
where
    expected.n_sales is distinct from recorded.n_sales
    or expected.checksum is distinct from recorded.checksum;
