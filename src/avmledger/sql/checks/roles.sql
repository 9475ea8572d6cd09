-- The sales that were scored are the calibration sales, and those with intervals the test sales.
-- Equal counts and equal sums of hashes stand for equal sets.
with expected as (
    select
        assigned.split_no,
        assigned.role_no = 2 as is_test,
        count(*) as n_sales,
        sum(hash(assigned.sale_no)) as checksum
    from stored_assignments as assigned
    where
        assigned.run_id = $run_id and assigned.split_no between $first_split and $last_split
        and assigned.role_no >= (
            select (run.method <> 'cv-plus')::integer from stored_runs as run
            where run.run_id = $run_id
        )
    group by all
),

recorded as (
    select
        split_no,
        false as is_test,
        count(*) as n_sales,
        sum(hash(sale_no)) as checksum
    from stored_scores
    where run_id = $run_id and split_no between $first_split and $last_split
    group by all
    union all
    select
        split_no,
        true as is_test,
        count(*) as n_sales,
        sum(hash(sale_no)) as checksum
    from stored_intervals
    where run_id = $run_id and split_no between $first_split and $last_split
    group by all
)

select
    (
        select min(run.entry_no) from stored_runs as run
        where run.run_id = $run_id
    ) as entry_no,
    case when is_test then 'stored_intervals' else 'stored_scores' end as table_name,
    format(
        'the {} sales here in split {} are not the {} that were assigned to this role',
        coalesce(recorded.n_sales, 0), split_no, coalesce(expected.n_sales, 0)
    ) as problem
from expected
full join recorded using (split_no, is_test)
where
    expected.n_sales is distinct from recorded.n_sales
    or expected.checksum is distinct from recorded.checksum;
