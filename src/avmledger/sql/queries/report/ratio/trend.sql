-- One statistic of several rolls, year by year. A roll's year is that of its valuation date or,
-- failing that, of its last sale.
with years as (
    select
        run_id,
        year(coalesce(max(valued_on), max(sold_on))) as year
    from claims
    where run_id in ($run_ids)
    group by run_id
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
