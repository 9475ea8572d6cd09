-- The sales of one group that their intervals missed. It is printed for a reader to run and adapt.
-- Names are bare, to keep the command short.
-- noqa: disable=RF02
select
    property_id,
    price,
    round(avg(valuation), 2) as valuation,
    count_if(not covered) as misses,
    count(covered) as tests
from intervals
inner join subgroup_members using (run_id, sale_no)
where
    run_id = $run_id and regime = $regime and coalesce(only_regime, regime) = regime
    and dimension = $dimension and subgroup = $subgroup
group by sale_no, property_id, price
having misses > 0
order by sale_no;
