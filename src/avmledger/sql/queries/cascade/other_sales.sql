-- A place at which these datasets' lists of sales differ, if there is one.
select sale_no
from stored_sales
where dataset_id in ($dataset_ids)
group by sale_no
having count(*) < len([$dataset_ids]) or count(distinct row(property_id, sold_on, price)) > 1
order by sale_no
limit 1;
