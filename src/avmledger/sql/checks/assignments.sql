-- Each split assigns as many sales to each role as it says, and no sale twice.
with counted as (
    select
        run_id,
        split_no,
        count(*) filter (where role_no = 0) as n_train,
        count(*) filter (where role_no = 1) as n_calibration,
        count(*) filter (where role_no = 2) as n_test,
        count(*) as n_rows,
        -- One bit a sale: far cheaper than counting distinct values.
        bit_count(bitstring_agg(sale_no, 1, $max_sale_no)) as n_distinct
    from stored_assignments
    where run_id between $first_run and $last_run and split_no between $first_split and $last_split
    group by run_id, split_no
)

select
    split.entry_no,
    'stored_assignments' as table_name,
    format(
        'split {} should assign {}, {} and {} distinct sales, but has {}, {} and {} ({} distinct)',
        split.split_no, split.n_train, split.n_calibration, split.n_test,
        coalesce(counted.n_train, 0), coalesce(counted.n_calibration, 0),
        coalesce(counted.n_test, 0), coalesce(counted.n_distinct, 0)
    ) as problem
from stored_splits as split
left join counted using (run_id, split_no)
where
    split.run_id between $first_run and $last_run
    and split.split_no between $first_split and $last_split
    and [split.n_train, split.n_calibration, split.n_test, counted.n_rows]
    is distinct from [counted.n_train, counted.n_calibration, counted.n_test, counted.n_distinct];
