-- A group's sales in one regime, or in one split. A sale that several splits tested appears once,
-- with the first that missed it, or else the first.
with results as (
    select
        run_id,
        sale_no,
        split_no,
        price,
        valuation,
        lower_bound,
        upper_bound,
        covered,
        case when covered then 1000000 else 0 end + split_no as place
    from tested_sales
    where run_id = $run_id and regime = $regime and coalesce(split_no = $split_no, true)
    union all by name
    select
        run_id,
        sale_no,
        price,
        0 as place
    from claims
    where run_id = $run_id and $regime = 'supplied' and valuation is null
),

counted as (
    select
        run_id,
        sale_no,
        count(covered) as n_tests,
        count(*) filter (where not covered) as n_misses,
        arg_min(split_no, place) as split_no,
        arg_min(price, place) as price,
        arg_min(valuation, place) as valuation,
        arg_min(lower_bound, place) as lower_bound,
        arg_min(upper_bound, place) as upper_bound,
        bool_and(covered) as covered
    from results
    where
        $subgroup_no = 0 or sale_no in (
            select member.sale_no from subgroup_members as member
            where member.run_id = $run_id and member.subgroup_no = $subgroup_no
        )
    group by run_id, sale_no
)

select
    counted.run_id,
    sales.property_id,
    sales.sold_on,
    counted.split_no,
    counted.price,
    counted.valuation,
    counted.valuation / counted.price as ratio,
    counted.lower_bound,
    counted.upper_bound,
    counted.covered,
    case
        when not counted.covered
            then greatest(counted.lower_bound - counted.price, counted.price - counted.upper_bound)
    end as outside_by,
    not is_within((counted.valuation - counted.price) / counted.price, 0.1) as is_far,
    counted.n_tests,
    counted.n_misses
from counted
inner join runs using (run_id)
inner join sales using (dataset_id, sale_no)
where
    case $choice
        when 'missed' then not counted.covered
        when 'far' then is_far
        when 'unvalued' then counted.valuation is null
        else true
    end
order by
    case $choice when 'missed' then outside_by when 'far' then abs(ratio - 1) end desc,
    counted.sale_no asc;
