-- One row per split and role, with the first and last date of sale.
create view split_dates as
select
    assignments.run_id,
    assignments.split_no,
    split.regime,
    assignments.role,
    min(sales.sold_on) as first_sold_on,
    max(sales.sold_on) as last_sold_on
from assignments
inner join stored_splits as split
    on assignments.run_id = split.run_id and assignments.split_no = split.split_no
inner join stored_runs as run on assignments.run_id = run.run_id
inner join sales on run.dataset_id = sales.dataset_id and assignments.sale_no = sales.sale_no
group by assignments.run_id, assignments.split_no, split.regime, assignments.role;
