-- The settled sales that score an interval, each as it stands after any correction.
create macro scored_sales() as table
    select
        matched.run_id,
        matched.valuation_no,
        sale.settlement_no,
        sale.sold_on,
        sale.price,
        matched.covered,
        sale.first_entry_no,
        -- A file's order within a day can follow the price, which would bunch the misses.
        md5(sale.property_id) as tie_break
    from stored_matches as matched
    inner join recorded_sales() as sale on matched.settlement_no = sale.settlement_no
    where matched.outcome = 'scored' and sale.replaced_in is null;
