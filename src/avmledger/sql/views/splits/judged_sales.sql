-- One row per sale that accuracy and ratios are judged on: all that a supplier valued, or all that
-- a fitted run held out in the first of random, forward, area and date that it has. A sale that
-- several splits valued has the median of their valuations, which one wild fit cannot move.
create view judged_sales as
with judged_splits as (
    select
        run_id,
        split_no,
        regime
    from stored_splits
    qualify regime = arg_min(regime, regime_rank(regime)) over (partition by run_id)
)

select
    tested.run_id,
    split.regime,
    case when split.regime = 'supplied' then min(tested.split_no) end as split_no,
    tested.sale_no,
    min(tested.price) as price,
    median(tested.valuation) as valuation,
    arg_min(tested.valuation, tested.split_no) as first_valuation
from stored_intervals as tested
inner join judged_splits as split
    on tested.run_id = split.run_id and tested.split_no = split.split_no
group by tested.run_id, split.regime, tested.sale_no;
