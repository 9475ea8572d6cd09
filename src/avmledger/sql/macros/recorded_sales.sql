-- Each recorded price, with the entry that first recorded its sale and the one that replaced it.
create macro recorded_sales() as table
    select
        sale.entry_no,
        sale.settlement_no,
        sale.source_row,
        sale.property_id,
        sale.sold_on,
        sale.price,
        sale.corrects,
        sale.reason,
        sale.max_age_days,
        coalesce(sale.is_withdrawn, false) as is_withdrawn,
        case
            when sale.corrects is null then sale.entry_no
            -- A correction in format 1 kept the property and the date.
            else coalesce(
                sale.first_entry_no,
                min(sale.entry_no) over (partition by sale.property_id, sale.sold_on)
            )
        end as first_entry_no,
        correction.entry_no as replaced_in
    from stored_settlements as sale
    left join stored_settlements as correction on sale.settlement_no = correction.corrects;
