-- One row per test sale in a split, with its interval and whether the price fell inside.
create view intervals as
select
    tested.run_id,
    tested.split_no,
    tested.regime,
    tested.sale_no,
    sales.property_id,
    tested.price,
    tested.valuation,
    tested.lower_bound,
    tested.upper_bound,
    tested.covered
from tested_sales as tested
inner join stored_runs as run on tested.run_id = run.run_id
inner join sales on run.dataset_id = sales.dataset_id and tested.sale_no = sales.sale_no;
