-- Each calibration score follows from the sale's price and its valuation.
with redone as (
    select
        run.entry_no,
        scored.split_no,
        scored.sale_no,
        scored.score,
        abs(on_scale(sale.price, run.is_log_scale)) / scored.spread as size,
        conformal_score(
            sale.price * coalesce(claim.time_factor, 1),
            scored.base_low, scored.base_high, scored.spread, run.is_log_scale
        ) as expected
    from calibration_scores as scored
    inner join stored_runs as run on scored.run_id = run.run_id
    left join stored_sales as sale
        on
            run.dataset_id = sale.dataset_id and scored.sale_no = sale.sale_no
            and sale.dataset_id between $first_dataset and $last_dataset
    left join stored_claims as claim
        on scored.run_id = claim.run_id and scored.sale_no = claim.sale_no
    where
        scored.run_id between $first_run and $last_run
        and scored.split_no between $first_split and $last_split
)

select
    entry_no,
    'stored_scores' as table_name,
    concat(
        'sale ', sale_no, ' in split ', split_no, ' has score ', score,
        ', but its price and valuation give ', expected
    ) as problem
from redone
where not coalesce(abs(score - expected) <= 1e-12 * (1 + size + abs(expected)), false);
