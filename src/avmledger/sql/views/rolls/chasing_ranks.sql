-- One row per run, cell and rank test of sales chasing: the sums of van Elteren's test. Each test
-- asks whether the suspects, the sold parcels or the earlier sales, score higher than the rest.
create view chasing_ranks as
with changes as (
    select
        parcels.run_id,
        parcels.cell_no,
        parcels.is_sold,
        standard.max_change_gap * parcels.is_sold::integer as allowed,
        ln(parcels.valuation / parcels.prior) as change,
        -- The unsold parcels' own median would lie nearer to them, and accuse the sold.
        median(change) over (partition by parcels.run_id, parcels.cell_no) as usual
    from parcels
    inner join run_standards as standard on parcels.run_id = standard.run_id
    where parcels.prior is not null
),

errors as (
    select
        claim.run_id,
        -1 - coalesce(strata.subgroup_no, 0) as cell_no,
        sale.sold_on < claim.valued_on as is_before,
        ln(claim.valuation / (sale.price * coalesce(claim.time_factor, 1))) as error,
        median(error) over (partition by claim.run_id, cell_no, is_before) as usual
    from stored_claims as claim
    inner join stored_runs as run on claim.run_id = run.run_id
    inner join stored_sales as sale
        on run.dataset_id = sale.dataset_id and claim.sale_no = sale.sale_no
    left join sale_strata as strata
        on claim.run_id = strata.run_id and claim.sale_no = strata.sale_no
    where
        contains(run.binding_topics, 'ratio')
        and claim.valuation is not null
        and sale.sold_on - claim.valued_on is not null
),

-- Distances under a point are tied, as rounding alone makes them.
scored as (
    select
        run_id,
        cell_no,
        is_sold as is_suspect,
        unnest(['raised', 'lowered', 'odd_change']) as test,
        round(unnest([change - allowed, -change - allowed, greatest(abs(change - usual), 0.01)]), 9)
            as score
    from changes
    union all
    select
        run_id,
        cell_no,
        is_before as is_suspect,
        'closer_before' as test,
        round(-greatest(abs(error - usual), 0.01), 9) as score
    from errors
),

ranked as (
    select
        *,
        count(*) over (partition by run_id, cell_no, test) as n,
        -- The mean rank of its ties, centred and scaled to lie within ±0.5.
        (rank() over by_score + n * cume_dist() over by_score) / (2 * (n + 1)) - 0.5 as place
    from scored
    window by_score as (partition by run_id, cell_no, test order by score)
)

select
    run_id,
    cell_no,
    test,
    count(*) filter (where is_suspect) as n_suspects,
    n - n_suspects as n_others,
    sum(place) filter (where is_suspect) as excess,
    n_suspects * n_others / (n + 1) as weight,
    n_suspects * n_others / (n * (n - 1)) * sum(place * place) as variance
from ranked
group by run_id, cell_no, test, n
having n_suspects > 0 and n_others > 0;
