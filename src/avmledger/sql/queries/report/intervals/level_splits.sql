-- The splits whose intervals are made again at other levels: each regime's first, up to five of
-- them or 50,000 sales.
select
    regime,
    split_no
from splits
where run_id = $run_id and n_test > 0 and regime in ($regimes)
qualify
    row_number() over (partition by regime order by split_no)
    <= least(5, greatest(1, 50000 // first(n_test) over (partition by regime order by split_no)))
order by list_position([$regimes], regime), split_no;
