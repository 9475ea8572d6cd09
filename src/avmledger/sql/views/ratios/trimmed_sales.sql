-- One row per sale that the ratio verdicts leave out, from the farthest. Coverage never trims.
create view trimmed_sales as
select
    tested.run_id,
    tested.sale_no,
    tested.ratio,
    sale.property_id,
    sale.source_row,
    sale.sold_on,
    tested.price,
    tested.valuation,
    coalesce(strata.stratum, 'all') as stratum,
    tested.fence_low,
    tested.fence_high,
    case when tested.ratio > tested.fence_high then 'ratio far above' else 'ratio far below' end
    || ' the quartiles' as reason,
    tested.trim_no
from ratio_sales('split') as tested
inner join stored_runs as run on tested.run_id = run.run_id
inner join sales as sale on run.dataset_id = sale.dataset_id and tested.sale_no = sale.sale_no
left join stored_strata as strata
    on tested.run_id = strata.run_id and tested.stratum_no = strata.subgroup_no
where tested.trim_no is not null;
