-- Why an estimate is not shown to meet its standard, or null if it is: it must be in range, and
-- its interval within the range widened by `margin`. A null end of the range is no limit.
create macro doubt(is_adequate, estimate, ci_low, ci_high, range_low, range_high, margin) as
case
    when not is_adequate or estimate + ci_low + ci_high is null then 'too_few_sales'
    -- The slack keeps a figure on the edge of its range inside it.
    when estimate < range_low - 1e-12 or estimate > range_high + 1e-12 then 'outside_range'
    when ci_low < range_low - margin - 1e-12 or ci_high > range_high + margin + 1e-12
        then 'too_few_sales'
end;
