-- Each valued sale of a supplier, tested as given.
create macro supplied_sales() as table
    select
        tested.run_id,
        tested.sale_no,
        tested.price,
        tested.valuation,
        tested.lower_bound,
        tested.upper_bound,
        tested.covered
    from stored_intervals as tested
    inner join stored_splits as split
        on tested.run_id = split.run_id and tested.split_no = split.split_no
    where split.regime = 'supplied';
