-- The nth value of a sorted list, or null where n is out of range.
create macro nth_smallest(sorted, n) as
list_extract(sorted, case when isfinite(n) and n >= 1 then n::bigint end);
