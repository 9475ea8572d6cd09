-- Each valued sale that came with an FSD or a confidence score, beside its error.
create macro stated_errors() as table
    select
        claim.run_id,
        claim.sale_no,
        claim.fsd,
        claim.confidence,
        sale.price * coalesce(claim.time_factor, 1) as moved_price,
        (claim.valuation - moved_price) / moved_price as error,
        -- The margin keeps an error of exactly 10% on the inside.
        (abs(error) <= 0.1 + 1e-12)::double as is_close,
        fsd_error(moved_price, claim.valuation, run.fsd_basis) as fsd_error
    from stored_claims as claim
    inner join stored_runs as run on claim.run_id = run.run_id
    inner join stored_sales as sale
        on run.dataset_id = sale.dataset_id and claim.sale_no = sale.sale_no
    where claim.valuation is not null and coalesce(claim.fsd, claim.confidence) is not null;
