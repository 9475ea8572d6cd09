-- One row per cell and position of a cascade: whom to ask, and how many of the cell's valuations
-- would have come from there. Cell 0 is the fallback, whose shares are of all the sales.
create view cascade_ranks as
with ranked as (
    select
        cascade_id,
        cell_no,
        position,
        run_id
    from stored_cascade_ranks
    where fold = 0
),

firsts as (
    select
        hit.cascade_id,
        hit.cell_no,
        min(own.position) as own_position,
        min(overall.position) as overall_position
    from cascade_hits() as hit
    inner join ranked as own
        on hit.cascade_id = own.cascade_id and hit.cell_no = own.cell_no and hit.run_id = own.run_id
    inner join ranked as overall
        on
            hit.cascade_id = overall.cascade_id and overall.cell_no = 0
            and hit.run_id = overall.run_id
    group by hit.cascade_id, hit.cell_no, hit.sale_no
),

placed as (
    select
        cascade_id,
        unnest([nullif(cell_no, 0), 0]) as cell_no,
        unnest([own_position, overall_position]) as position
    from firsts
),

counted as (
    select
        cascade_id,
        cell_no,
        position,
        count(*) as n_hits
    from placed
    group by cascade_id, cell_no, position
)

select
    ranked.cascade_id,
    cell.cell,
    ranked.position,
    ranked.run_id,
    supplier.name,
    coalesce(counted.n_hits, 0) as n_hits,
    coalesce(counted.n_hits, 0)
    / sum(counted.n_hits) over (partition by ranked.cascade_id, ranked.cell_no) as hit_share,
    ranked.cell_no,
    cell.area,
    cell.above,
    cell.up_to
from ranked
inner join stored_cascade_cells as cell
    on ranked.cascade_id = cell.cascade_id and ranked.cell_no = cell.cell_no
inner join stored_cascade_suppliers as supplier
    on ranked.cascade_id = supplier.cascade_id and ranked.run_id = supplier.run_id
left join counted
    on
        ranked.cascade_id = counted.cascade_id
        and ranked.cell_no = counted.cell_no
        and ranked.position = counted.position;
