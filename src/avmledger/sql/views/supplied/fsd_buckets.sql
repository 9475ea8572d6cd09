-- One row per band of stated FSD, and one for the whole: the FSD stated beside the one realised.
-- Both are root mean squares, so bias counts against the vendor.
create view fsd_buckets as
select
    placed.run_id,
    subgroups.subgroup,
    count(*) as n_sales,
    sqrt(avg(claim.fsd * claim.fsd)) as stated_fsd,
    sqrt(avg(pow(fsd_error(placed.price, placed.valuation, run.fsd_basis), 2))) as realised_fsd,
    avg(placed.covered::double) as coverage,
    placed.subgroup_no
from subgroup_sales as placed
inner join stored_runs as run on placed.run_id = run.run_id
inner join stored_claims as claim
    on placed.run_id = claim.run_id and placed.sale_no = claim.sale_no
inner join subgroups
    on placed.run_id = subgroups.run_id and placed.subgroup_no = subgroups.subgroup_no
where placed.regime = 'supplied' and placed.kind in ('all', 'stated_fsd') and claim.fsd is not null
group by placed.run_id, placed.subgroup_no, subgroups.subgroup;
