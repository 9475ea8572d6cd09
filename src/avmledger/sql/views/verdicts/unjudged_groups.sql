-- One row per topic, regime and dimension of the run's own figures: the groups that neither hold
-- nor fail, and their share of its sales. They do not hold the run back.
create view unjudged_groups as
with by_group as (
    select
        run_id,
        topic,
        regime,
        dimension,
        subgroup,
        subgroup_no,
        is_binding,
        max(n_sales) as n_sales,
        bool_or(verdict = 'unclear') and not bool_or(verdict = 'fails') as is_unjudged
    from findings
    where is_promised and kind not in ('all', 'segment', 'sale') and topic <> 'fairness'
    group by all
)

select
    run_id,
    topic,
    regime,
    dimension,
    is_binding,
    count(*) as n_groups,
    count(*) filter (where is_unjudged) as n_unjudged,
    sum(n_sales * is_unjudged::integer)::bigint as n_sales,
    sum(n_sales * is_unjudged::integer) / sum(n_sales) as share_of_sales,
    list(subgroup order by subgroup_no) filter (where is_unjudged) as subgroups
from by_group
group by run_id, topic, regime, dimension, is_binding;
