-- One row per run, group of its roll and test of sales chasing. `chance` is how often a suspect
-- outranks one of the others in its cell, which is a half if they are treated alike.
create view sales_chasing as
with pooled as (
    select
        ranks.run_id,
        coalesce(cell.dimension, 'all') as dimension,
        coalesce(cell.subgroup, 'all') as subgroup,
        ranks.test,
        sum(ranks.n_suspects)::bigint as n_suspects,
        sum(ranks.n_others)::bigint as n_others,
        -- Rounding hides the order in which the cores happened to add.
        round(0.5 + sum(ranks.excess) / sum(ranks.weight), 11) as chance,
        round(sqrt(sum(ranks.variance)) / sum(ranks.weight), 11) as standard_error
    from chasing_ranks as ranks
    left join stored_roll_cells as cell
        on ranks.run_id = cell.run_id and ranks.cell_no = cell.cell_no
    group by all
)

select
    pooled.*,
    case pooled.test
        when 'odd_change' then standard.max_odd_change
        when 'closer_before' then standard.max_closer_before
        else 0.5
    end as max_chance,
    finite_or_null((pooled.chance - max_chance) / pooled.standard_error) as z
from pooled
inner join run_standards as standard on pooled.run_id = standard.run_id;
