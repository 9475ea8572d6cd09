-- Each design effect is 1 + ρ × the mean number of others in a sale's cluster, with ρ measured
-- over all the sales, but held from 1 to 1.5 times that within the subgroups of its dimension.
-- Only for runs with rows in stored_design_effects.
with tested as (
    select
        regime,
        sale_no,
        miss_rate,
        greatest(-0.5, least(0.5, mean_valuation / price - 1)) as error
    from sale_results
    where run_id = $run_id and regime <> 'unadjusted' and $first_split = 0
),

outcomes as (
    select
        regime,
        sale_no,
        unnest(['miss', 'error', 'size']) as outcome,
        unnest([miss_rate, error, abs(error)]) as amount
    from tested
    union all
    select
        'supplied' as regime,
        sale_no,
        'hit' as outcome,
        (valuation is null)::double as amount
    from stored_claims
    where run_id = $run_id and $first_split = 0
),

members as (
    select
        sale_no,
        subgroup_no,
        only_regime,
        -- Each segment is a dimension of its own.
        concat(kind, ':', case when kind = 'segment' then subgroup_no::varchar else dimension end)
            as dimension
    from subgroup_members
    where run_id = $run_id
    union all
    select
        sale_no,
        0 as subgroup_no,
        null as only_regime,
        'all' as dimension
    from stored_sales
    where dataset_id = $dataset_id
),

cells as (
    select
        outcomes.regime,
        outcomes.outcome,
        members.dimension,
        members.subgroup_no,
        coalesce(clustered.cluster_no, -outcomes.sale_no) as cluster_no,
        count(*) as m,
        sum(outcomes.amount) as total,
        sum(outcomes.amount * outcomes.amount) as squares
    from outcomes
    inner join members on outcomes.sale_no = members.sale_no
    left join stored_clusters as clustered
        on outcomes.sale_no = clustered.sale_no and clustered.run_id = $run_id
    where
        outcomes.amount is not null
        and coalesce(members.only_regime, outcomes.regime) = outcomes.regime
    group by all
),

by_group as (
    select
        regime,
        outcome,
        dimension,
        subgroup_no,
        sum(m) as n,
        sum(total) / n as mean,
        sum(squares) - n * mean * mean as centred_squares,
        sum(total * total) - 2 * mean * sum(m * total) + mean * mean * sum(m * m)
        - centred_squares as products,
        sum(m * (m - 1)) as pairs,
        sum(m * pow(m - 1, 2)) as triples
    from cells
    group by regime, outcome, dimension, subgroup_no
),

by_dimension as (
    select
        regime,
        outcome,
        dimension,
        sum(pairs - 2 * triples / n + pow(pairs / n, 2)) as a,
        sum(pairs / n) as b,
        sum(n - 1) as df,
        case
            when a * df - b * b > 0.1 * sum(pairs) * df and (dimension = 'all' or count(*) > 1)
                then greatest(0, least(
                    1,
                    (sum(products) * df + b * sum(centred_squares))
                    / greatest(a * sum(centred_squares) + b * sum(products), 1e-9)
                ))
        end as correlation
    from by_group
    group by regime, outcome, dimension
),

effects as (
    select
        by_group.regime,
        by_group.subgroup_no,
        by_group.outcome,
        1 + by_group.pairs / by_group.n * case
            when own.correlation is null then coalesce(whole.correlation, 0)
            else least(greatest(own.correlation, whole.correlation), 1.5 * own.correlation)
        end as effect
    from by_group
    inner join by_dimension as own using (regime, outcome, dimension)
    inner join by_dimension as whole
        on
            by_group.regime = whole.regime
            and by_group.outcome = whole.outcome
            and whole.dimension = 'all'
),

compared as (
    select
        recorded.entry_no,
        recorded.regime,
        recorded.subgroup_no,
        [recorded.miss_effect, recorded.error_effect, recorded.hit_effect] as found,
        [
            coalesce(max(effects.effect) filter (where effects.outcome = 'miss'), 1),
            coalesce(max(effects.effect) filter (where effects.outcome in ('error', 'size')), 1),
            coalesce(max(effects.effect) filter (where effects.outcome = 'hit'), 1)
        ] as expected
    from stored_design_effects as recorded
    left join effects
        on recorded.regime = effects.regime and recorded.subgroup_no = effects.subgroup_no
    where recorded.run_id = $run_id and $first_split = 0
    group by all
)

select
    entry_no,
    'stored_design_effects' as table_name,
    format(
        'subgroup {} in the regime {} records the design effects {}, but its sales give {}',
        subgroup_no, regime, found::varchar, expected::varchar
    ) as problem
from compared
where list_distance(found, expected) > 1e-4;
