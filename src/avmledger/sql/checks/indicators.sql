-- Each interval carries its sale's price, and is marked covered just when it holds that price.
with priced as (
    select
        tested.*,
        sale.price
        * case when split.regime = 'unadjusted' then 1 else coalesce(claim.time_factor, 1) end
            as sale_price
    from stored_intervals as tested
    inner join stored_runs as run on tested.run_id = run.run_id
    left join stored_splits as split
        on tested.run_id = split.run_id and tested.split_no = split.split_no
    left join stored_sales as sale
        on
            run.dataset_id = sale.dataset_id and tested.sale_no = sale.sale_no
            and sale.dataset_id between $first_dataset and $last_dataset
    left join stored_claims as claim
        on tested.run_id = claim.run_id and tested.sale_no = claim.sale_no
    where
        tested.run_id between $first_run and $last_run
        and tested.split_no between $first_split and $last_split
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
