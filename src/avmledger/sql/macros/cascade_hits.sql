-- One row per cascade, sale and ranked supplier that valued it.
create macro cascade_hits() as table
    select
        placed.cascade_id,
        placed.sale_no,
        placed.cell_no,
        placed.unit_no,
        placed.fold,
        supplier.run_id,
        is_within(claim.valuation / (sale.price * coalesce(claim.time_factor, 1)) - 1, 0.1)
            as is_close
    from stored_cascade_suppliers as supplier
    inner join stored_runs as run on supplier.run_id = run.run_id
    inner join stored_claims as claim on supplier.run_id = claim.run_id
    inner join stored_sales as sale
        on run.dataset_id = sale.dataset_id and claim.sale_no = sale.sale_no
    inner join stored_cascade_sales as placed
        on supplier.cascade_id = placed.cascade_id and claim.sale_no = placed.sale_no
    where supplier.left_out is null and claim.valuation is not null;
