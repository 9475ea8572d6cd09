-- The sales of one group, by their ratio. It is printed for a reader to run and adapt.
-- Names are bare, to keep the command short.
-- noqa: disable=RF02
select
    property_id,
    price,
    valuation,
    valuation / price as ratio
from intervals
inner join subgroup_members using (run_id, sale_no)
where
    run_id = $run_id and regime = 'supplied' and coalesce(only_regime, regime) = regime
    and dimension = $dimension and subgroup = $subgroup
order by ratio, sale_no;
