-- The interval that each sale of the `batch` meets in each run, and whether that is scored. The
-- batch has settlement_no, property_id, day, price and corrects (0 for a new sale).
with sale as (
    select
        *,
        date '1970-01-01' + day as sold_on
    from batch
),

nearest as (
    select
        sale.*,
        issued.run_id,
        issued.valuation_no,
        issued.valued_on,
        issued.entry_no,
        sale.price between issued.lower_bound and issued.upper_bound as is_inside
    from sale
    inner join stored_valuations as issued using (property_id)
    where sale.corrects = 0
    qualify row_number() over (
        partition by issued.run_id, sale.settlement_no
        order by
            issued.valued_on > sale.sold_on asc,
            abs(issued.valued_on - sale.sold_on) asc,
            issued.valuation_no desc
    ) = 1
),

barred as (
    select
        nearest.*,
        case
            when nearest.valued_on > nearest.sold_on then 'dated after sale'
            when nearest.sold_on - nearest.valued_on > $max_age_days then 'too old'
            when exists (
                select 1 from stored_sales as known
                where
                    known.dataset_id = run.dataset_id
                    and known.property_id = nearest.property_id
                    and coalesce(known.sold_on = nearest.sold_on, known.price = nearest.price)
            ) then 'price known'
            -- With no id in the run, any sale at that price may be this one.
            when entry.recorded_at::date >= nearest.sold_on and exists (
                select 1 from stored_sales as known
                where
                    known.dataset_id = run.dataset_id
                    and known.property_id is null
                    and known.price = nearest.price
                    and coalesce(known.sold_on = nearest.sold_on, true)
            ) then 'price known'
            when exists (
                select 1 from stored_matches as earlier
                where
                    earlier.run_id = nearest.run_id
                    and earlier.outcome = 'scored'
                    and earlier.valuation_no = nearest.valuation_no
            ) then 'already settled'
        end as bar
    from nearest
    inner join stored_runs as run on nearest.run_id = run.run_id
    inner join stored_entries as entry on nearest.entry_no = entry.entry_no
),

judged as (
    select
        run_id,
        settlement_no,
        valuation_no,
        is_inside,
        coalesce(bar, case
            when sold_on = min(sold_on) over (partition by run_id, valuation_no, bar) then 'scored'
            else 'already settled'
        end) as outcome
    from barred
    union all
    select
        $run_id as run_id,
        sale.settlement_no,
        null as valuation_no,
        null as is_inside,
        'no interval' as outcome
    from sale
    anti join nearest on sale.settlement_no = nearest.settlement_no and nearest.run_id = $run_id
    where sale.corrects = 0
    union all
    select
        earlier.run_id,
        sale.settlement_no,
        earlier.valuation_no,
        sale.price between issued.lower_bound and issued.upper_bound as is_inside,
        earlier.outcome
    from sale
    inner join stored_matches as earlier on sale.corrects = earlier.settlement_no
    left join stored_valuations as issued
        on earlier.run_id = issued.run_id and earlier.valuation_no = issued.valuation_no
)

select
    run_id,
    settlement_no,
    valuation_no::double as valuation_no,
    outcome,
    case when outcome = 'scored' then is_inside::double end as covered
from judged
order by run_id, settlement_no;
