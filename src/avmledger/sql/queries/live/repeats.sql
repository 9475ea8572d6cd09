-- Rows of the `batch` of intervals that repeat a standing one, or that come after their sale was
-- settled. A property's rows of one date are repeats if the last of them is its standing interval.
with given as (
    select
        *,
        date '1970-01-01' + day as valued_on
    from batch
),

standing as (
    select
        given.property_id,
        given.valued_on,
        arg_max(
            (sealed.calibration_no = $calibration_no or sealed.is_claimed)
            and agrees(sealed.valuation, given.valuation, 0)
            and agrees(sealed.lower_bound, given.lower_bound, given.valuation)
            and agrees(sealed.upper_bound, given.upper_bound, given.valuation)
            and (not sealed.is_claimed or agrees(sealed.p_within_10, given.p_within_10, 0))
            and (given.below is null or agrees(sealed.below, given.below, 0)),
            (sealed.valuation_no, given.row_no)
        ) as is_same
    from given
    inner join valuations as sealed using (property_id, valued_on)
    where sealed.run_id = $run_id and not sealed.is_withdrawn
    group by given.property_id, given.valued_on
)

select
    given.row_no,
    true as is_repeat
from given
inner join standing using (property_id, valued_on)
where standing.is_same
union all
select
    given.row_no,
    false as is_repeat
from given
semi join stored_settlements as sale
    on given.property_id = sale.property_id and given.valued_on <= sale.sold_on;
