-- The error whose standard deviation an FSD claims to be, by the vendor's definition.
create macro fsd_error(price, valuation, basis) as
case basis
    when 'value' then price / valuation - 1
    when 'price' then 1 - valuation / price
    when 'log' then ln(price / valuation)
end;
