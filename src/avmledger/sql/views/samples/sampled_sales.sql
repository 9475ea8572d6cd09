-- One row per sale in a sample, in the order drawn.
create view sampled_sales as
with picked as (
    select
        picked.*,
        drawn.run_id,
        picked.n_valued / count(*) over (partition by picked.sample_id, picked.stratum) as weight
    from stored_sampled_sales as picked
    inner join stored_samples as drawn on picked.sample_id = drawn.sample_id
)

select
    picked.sample_id,
    picked.run_id,
    picked.pick_no,
    picked.sale_no,
    sales.source_row,
    sales.property_id,
    sales.sold_on,
    picked.stratum,
    judged.price,
    judged.valuation,
    picked.weight
from picked
inner join stored_runs as run on picked.run_id = run.run_id
inner join sales on run.dataset_id = sales.dataset_id and picked.sale_no = sales.sale_no
inner join judged_sales as judged
    on picked.run_id = judged.run_id and picked.sale_no = judged.sale_no;
