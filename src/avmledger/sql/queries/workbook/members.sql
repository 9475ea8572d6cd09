-- Each sale's group by one column, in the file's order.
select min(member.subgroup) as subgroup
from sales
left join subgroup_members as member
    on
        sales.sale_no = member.sale_no
        and member.run_id = $run_id
        and member.kind in ('column', 'joined')
        and member.dimension = $dimension
where sales.dataset_id = $dataset_id
group by sales.sale_no
order by sales.sale_no;
