-- The calibration sales of the live splits, with their prices as they were scored.
create macro live_split_sales() as table
    select
        scored.*,
        coalesce(sale.property_id, sale.sale_no::varchar) as property_id,
        sale.sold_on,
        sale.price * coalesce(claim.time_factor, 1) as price
    from calibration_scores as scored
    inner join stored_splits as split
        on scored.run_id = split.run_id and scored.split_no = split.split_no
    inner join stored_runs as run on scored.run_id = run.run_id
    inner join stored_sales as sale
        on run.dataset_id = sale.dataset_id and scored.sale_no = sale.sale_no
    left join stored_claims as claim
        on scored.run_id = claim.run_id and scored.sale_no = claim.sale_no
    where split.regime = 'live';
