-- A cascade's order in each cell, with each position's share of the hits. The fallback is first.
select
    cell,
    sum(n_hits)::bigint as n_hits,
    string_agg(concat(name, printf(' (%.0f%%)', 100 * hit_share)), ', ' order by position) as asked,
    count(*) over () as n_in_all
from cascade_ranks
where cascade_id = $cascade_id
group by cell_no, cell
order by cell_no
limit 200;
