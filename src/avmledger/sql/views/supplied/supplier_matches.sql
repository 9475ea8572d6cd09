-- For a supplier with a file of its own, one row per side and outcome: what became of every sale,
-- and of every data row of that file.
create view supplier_matches as
with outcomes as (
    select
        run_id,
        'sales' as side,
        case
            when valuation is not null then 'valued'
            when source_row is not null then 'not valued'
            else 'not in the file'
        end as outcome,
        count(*) as n_rows
    from stored_claims
    group by all
    union all
    select
        run_id,
        'file' as side,
        'matched' as outcome,
        count(distinct source_row) as n_rows
    from stored_claims
    group by all
    union all
    select
        run_id,
        'file' as side,
        reason as outcome,
        count(*) as n_rows
    from stored_unused_rows
    group by all
)

select
    run_id,
    side,
    outcome,
    n_rows
from outcomes
qualify sum(n_rows) filter (where side = 'file') over (partition by run_id) > 0;
