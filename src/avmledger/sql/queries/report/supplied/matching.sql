-- What became of every sale, and of every row of the supplier's own file.
select
    side,
    outcome,
    n_rows
from supplier_matches
where run_id = $run_id
order by
    side desc,
    list_position(['valued', 'not valued', 'not in the file', 'matched'], outcome) asc,
    n_rows desc,
    outcome asc;
