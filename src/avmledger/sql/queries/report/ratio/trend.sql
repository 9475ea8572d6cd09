-- One statistic of several rolls, year by year. A roll's year is that of its valuation date or,
-- failing that, of its last sale.
with years as (
    select
        claim.run_id,
        year(coalesce(max(claim.valued_on), max(sale.sold_on))) as year
    from stored_claims as claim
    inner join stored_runs as run on claim.run_id = run.run_id
    inner join stored_sales as sale
        on run.dataset_id = sale.dataset_id and claim.sale_no = sale.sale_no
    where claim.run_id in ($run_ids) -- noqa: RF02
    group by claim.run_id
)

select
    years.year,
    finding.run_id,
    finding.statistic,
    finding.verdict,
    finding.n_sales,
    finding.estimate,
    finding.ci_low,
    finding.ci_high,
    finding.range_low,
    finding.range_high
from years
inner join findings as finding on years.run_id = finding.run_id
where
    finding.statistic = $statistic -- noqa: RF02
    and finding.kind = 'all'
    and finding.is_binding
    and finding.estimate is not null
    and years.year is not null
order by years.year, finding.run_id;
