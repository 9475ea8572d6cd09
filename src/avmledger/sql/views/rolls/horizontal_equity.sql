-- For a roll with coordinates, one row per run: Moran's I of the trimmed ratios, each over its
-- stratum's median, among nearest sites. Its standard error is that under normal, unrelated errors.
create view horizontal_equity as
with sites as (
    select
        site.run_id,
        site.site_no,
        avg(tested.ratio / tested.stratum_median) as ratio
    from stored_sites as site
    inner join ratio_sales('split') as tested
        on site.run_id = tested.run_id and site.sale_no = tested.sale_no
    where tested.trim_no is null
    group by site.run_id, site.site_no
),

wholes as (
    select
        run_id,
        count(*) as n_sites,
        avg(ratio) as centre,
        var_pop(ratio) as variance
    from sites
    group by run_id
),

links as (
    select
        link.run_id,
        link.site_no,
        link.neighbour_no,
        (one.ratio - wholes.centre) * (other.ratio - wholes.centre) as product,
        count(*) over (
            partition by
                link.run_id,
                least(link.site_no, link.neighbour_no),
                greatest(link.site_no, link.neighbour_no)
        ) as n_ways
    from stored_neighbours as link
    inner join wholes on link.run_id = wholes.run_id
    inner join sites as one on link.run_id = one.run_id and link.site_no = one.site_no
    inner join sites as other on link.run_id = other.run_id and link.neighbour_no = other.site_no
),

by_site as (
    select
        run_id,
        count(*) as n_links,
        sum(n_ways) as n_ways,
        sum(product) as product
    from (
        select
            run_id,
            n_ways,
            product,
            unnest([site_no, neighbour_no]) as either_no
        from links
    ) as ends
    group by run_id, either_no
),

-- Cliff and Ord's sums of the weights. Each link was counted at both its ends.
weights as (
    select
        run_id,
        sum(n_links) / 2 as s0,
        sum(n_ways) / 2 as s1,
        sum(pow(n_links, 2)) as s2,
        sum(product) / sum(n_links) as covariance
    from by_site
    group by run_id
)

select
    wholes.run_id,
    wholes.n_sites,
    -- Rounding hides the order in which the cores happened to add.
    round(case when wholes.variance > 1e-24 then weights.covariance / wholes.variance end, 12)
        as morans_i,
    -1 / (wholes.n_sites - 1) as expected,
    sqrt(
        (pow(wholes.n_sites, 2) * weights.s1 - wholes.n_sites * weights.s2 + 3 * pow(weights.s0, 2))
        / ((pow(wholes.n_sites, 2) - 1) * pow(weights.s0, 2)) - pow(expected, 2)
    ) as standard_error,
    (morans_i - expected) / standard_error as z,
    round(sqrt(wholes.variance), 11) as scatter,
    round(sqrt(greatest(weights.covariance, 0)), 11) as shared_error
from wholes
inner join weights on wholes.run_id = weights.run_id;
