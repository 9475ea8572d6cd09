-- The settled sales that score an interval, each at its corrected price.
create macro scored_sales() as table
    select
        matched.run_id,
        matched.valuation_no,
        sale.settlement_no,
        sale.sold_on,
        sale.price,
        matched.covered,
        -- A file's order within a day can follow the price, which would bunch the misses.
        md5(sale.property_id) as tie_break
    from stored_matches as matched
    inner join stored_settlements as sale on matched.settlement_no = sale.settlement_no
    anti join stored_settlements as correction on sale.settlement_no = correction.corrects
    where matched.outcome = 'scored';
