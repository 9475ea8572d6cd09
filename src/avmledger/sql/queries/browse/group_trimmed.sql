-- The sales of a group that the ratio verdicts leave out.
select trimmed_sales.* from trimmed_sales -- noqa: AM04
where
    trimmed_sales.run_id = $run_id
    and (
        $subgroup_no = 0 or trimmed_sales.sale_no in (
            select member.sale_no from subgroup_members as member
            where member.run_id = $run_id and member.subgroup_no = $subgroup_no
        )
    )
order by trimmed_sales.trim_no;
