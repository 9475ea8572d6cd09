-- Each interval carries its sale's price, and is marked covered just when it holds that price.
with priced as (
    select
        tested.*,
        sale.price
        * case when split.regime = 'unadjusted' then 1 else coalesce(claim.time_factor, 1) end
            as sale_price
    from stored_intervals as tested
    left join stored_splits as split using (run_id, split_no)
    left join stored_sales as sale
        on sale.dataset_id = $dataset_id and tested.sale_no = sale.sale_no
    left join stored_claims as claim on claim.run_id = $run_id and tested.sale_no = claim.sale_no
    where tested.run_id = $run_id and tested.split_no between $first_split and $last_split
)

select
    entry_no,
    'stored_intervals' as table_name,
    concat(
        'sale ', sale_no, ' in split ', split_no, ' has price ', price, ' and covered = ', covered,
        ', but it sold for ', sale_price, ' and its bounds are ', lower_bound, ' and ', upper_bound
    ) as problem
from priced
where
    price is distinct from sale_price
    or covered is distinct from (sale_price between lower_bound and upper_bound);
