-- Each sale met the latest interval that the ledger then held for its date, with the right outcome.
-- Only for runs with rows in stored_valuations.
with met as (
    select
        sale.*,
        arg_max(issued.valuation_no, (issued.valued_on, issued.valuation_no))
        filter (where issued.valued_on <= sale.sold_on) as valuation_no,
        count(issued.valuation_no) as n_intervals
    from stored_settlements as sale
    left join stored_valuations as issued
        on
            issued.run_id = $run_id
            and sale.property_id = issued.property_id
            and sale.entry_no > issued.entry_no
    where sale.corrects is null and 0 between $first_split and $last_split
    group by all
),

audited as (
    select * from stored_sales
    where dataset_id = $dataset_id
),

known as (
    select met.settlement_no from met
    inner join audited on met.property_id = audited.property_id
    where met.sold_on = audited.sold_on or (audited.sold_on is null and met.price = audited.price)
    union
    select met.settlement_no from met
    inner join audited on met.price = audited.price and audited.property_id is null
    inner join valuations as issued
        on issued.run_id = $run_id and met.valuation_no = issued.valuation_no
    where coalesce(audited.sold_on, met.sold_on) = met.sold_on and issued.recorded_at >= met.sold_on
),

barred as (
    select
        met.*,
        file.run_id = $run_id or met.n_intervals > 0 as is_expected,
        case
            when met.n_intervals = 0 then 'no interval'
            when met.valuation_no is null then 'dated after sale'
            when issued.valued_on + file.max_age_days < met.sold_on then 'too old'
            when known.settlement_no is not null then 'price known'
        end as bar
    from met
    left join stored_live_files as file on met.entry_no = file.entry_no
    left join stored_valuations as issued
        on issued.run_id = $run_id and met.valuation_no = issued.valuation_no
    left join known on met.settlement_no = known.settlement_no
),

expected as (
    select
        *,
        case
            when bar is not null then bar
            when row_number() over (partition by valuation_no, bar order by entry_no, sold_on) = 1
                then 'scored'
            else 'already settled'
        end as outcome
    from barred
    where is_expected
)

select
    expected.entry_no,
    'stored_matches' as table_name,
    concat(
        'settlement ', expected.settlement_no, ' is recorded as ''', matched.outcome,
        ''' with valuation ', matched.valuation_no, ', but should be ''', expected.outcome,
        ''' with valuation ', expected.valuation_no
    ) as problem
from expected
left join stored_matches as matched
    on matched.run_id = $run_id and expected.settlement_no = matched.settlement_no
where
    matched.outcome is distinct from expected.outcome
    or coalesce(matched.valuation_no, 0) <> expected.valuation_no;
