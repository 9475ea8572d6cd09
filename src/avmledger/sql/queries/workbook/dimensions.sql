-- The columns that a run was asked to group by.
select dimension
from subgroups
where run_id = $run_id and kind in ('column', 'joined')
group by dimension
order by min(subgroup_no);
