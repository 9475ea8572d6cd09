-- The cascades that were made from these runs, or that one of them audits: the latest first.
select
    cascades.cascade_id,
    cascades.tiers,
    cascades.checkpoint,
    list(
        { 'run_id': supplier.run_id, 'name': supplier.name, 'left_out': supplier.left_out }
        order by supplier.run_id
    ) as suppliers
from cascades
inner join cascade_suppliers as supplier using (cascade_id)
group by cascades.cascade_id, cascades.tiers, cascades.checkpoint
having
    bool_and(supplier.run_id in ($run_ids) or supplier.left_out is not null) -- noqa: RF02
    or cascades.cascade_id in ($audited) -- noqa: RF02
order by cascades.cascade_id desc;
