-- A group's issued intervals, with the columns of group_sales.sql.
select
    valuations.run_id,
    valuations.property_id,
    valuations.sold_on,
    valuations.valued_on,
    valuations.price,
    valuations.valuation,
    valuations.valuation / valuations.price as ratio,
    valuations.lower_bound,
    valuations.upper_bound,
    valuations.covered,
    valuations.is_withdrawn,
    case
        when not valuations.covered
            then greatest(
                valuations.lower_bound - valuations.price, valuations.price - valuations.upper_bound
            )
    end as outside_by,
    not is_within((valuations.valuation - valuations.price) / valuations.price, 0.1) as is_far
from valuations
inner join stored_valuation_members as member using (run_id, valuation_no)
where
    valuations.run_id = $run_id
    and member.subgroup_no = $subgroup_no
    and case $choice
        when 'missed' then not valuations.covered
        when 'far' then is_far
        else $choice = 'all'
    end
order by
    case $choice when 'missed' then outside_by when 'far' then abs(ratio - 1) end desc,
    valuations.valuation_no asc;
