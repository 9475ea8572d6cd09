-- The interval that each sale of the `batch` meets in each run, and whether that is scored. The
-- batch has the columns of stored_settlements, with `day` for the date and 0 for a null.
-- `amended` has the corrections of intervals that are recorded with it.
with sale as (
    select
        settlement_no,
        property_id,
        price,
        corrects,
        max_age_days,
        is_withdrawn,
        date '1970-01-01' + day as sold_on,
        coalesce(nullif(first_entry_no, 0), 2147483647) as first_entry_no
    from batch
),

standing as (
    select
        earlier.property_id,
        earlier.sold_on
    from stored_settlements as earlier
    anti join stored_settlements as correction on earlier.settlement_no = correction.corrects
    anti join sale on earlier.settlement_no = sale.corrects
    where earlier.is_withdrawn is not true
    union all
    select
        property_id,
        sold_on
    from sale
    where not is_withdrawn
),

resold as (
    select
        sale.settlement_no,
        max(standing.sold_on) as last_sold_on
    from sale
    inner join standing
        on sale.property_id = standing.property_id and sale.sold_on > standing.sold_on
    group by sale.settlement_no
),

-- A withdrawn interval is dated after any sale.
dating as (
    select
        correction.run_id,
        correction.valuation_no,
        correction.entry_no,
        entry.recorded_at::date as recorded_on,
        coalesce(correction.valued_on, date '9999-12-31') as valued_on
    from stored_valuation_corrections as correction
    inner join stored_entries as entry on correction.entry_no = entry.entry_no
    union all
    select
        run_id,
        valuation_no,
        2147483647 as entry_no,
        null as recorded_on,
        coalesce(date '1970-01-01' + day::integer, date '9999-12-31') as valued_on
    from amended
),

candidates as (
    select
        sale.*,
        issued.run_id,
        issued.valuation_no,
        resold.last_sold_on,
        entry.recorded_at::date < sale.sold_on as is_earlier,
        sale.price between issued.lower_bound and issued.upper_bound as is_inside,
        coalesce(arg_max(dating.valued_on, dating.entry_no), min(issued.valued_on)) as dated_now,
        coalesce(
            arg_max(dating.valued_on, dating.entry_no) filter (
                where dating.recorded_on < sale.sold_on and dating.entry_no < sale.first_entry_no
            ),
            min(issued.valued_on)
        ) as dated_then
    from sale
    inner join stored_valuations as issued
        on sale.property_id = issued.property_id and sale.first_entry_no > issued.entry_no
    inner join stored_entries as entry on issued.entry_no = entry.entry_no
    left join resold on sale.settlement_no = resold.settlement_no
    left join dating on issued.run_id = dating.run_id and issued.valuation_no = dating.valuation_no
    group by all
),

-- Nothing that is recorded from the day of sale on displaces an interval that stood the day before,
-- unless the property has been sold once already since its date.
nearest as (
    select
        *,
        is_earlier and sold_on - dated_then between 0 and max_age_days
        and coalesce(last_sold_on < dated_then, true) as is_committed,
        case when is_committed then dated_then else dated_now end as valued_on
    from candidates
    qualify row_number() over (
        partition by run_id, settlement_no
        order by
            is_committed desc, valued_on > sold_on asc, abs(valued_on - sold_on) asc,
            valuation_no desc
    ) = 1
),

taken as (
    select
        earlier.run_id,
        earlier.valuation_no
    from stored_matches as earlier
    anti join stored_settlements as correction on earlier.settlement_no = correction.corrects
    anti join sale on earlier.settlement_no = sale.corrects
    where earlier.outcome = 'scored'
),

barred as (
    select
        nearest.*,
        case
            when nearest.is_withdrawn then 'sale withdrawn'
            when nearest.valued_on = date '9999-12-31' then 'interval withdrawn'
            when nearest.valued_on > nearest.sold_on then 'dated after sale'
            when nearest.sold_on - nearest.valued_on > nearest.max_age_days then 'too old'
            when exists (
                select 1 from stored_sales as known
                where
                    known.dataset_id = run.dataset_id
                    and id_key(known.property_id) = id_key(nearest.property_id)
                    and coalesce(known.sold_on = nearest.sold_on, known.price = nearest.price)
            ) then 'price known'
            -- With no id in the run, any sale at that price may be this one.
            when not nearest.is_earlier and exists (
                select 1 from stored_sales as known
                where
                    known.dataset_id = run.dataset_id
                    and known.property_id is null
                    and known.price = nearest.price
                    and coalesce(known.sold_on = nearest.sold_on, true)
            ) then 'price known'
            when exists (
                select 1 from taken
                where taken.run_id = nearest.run_id and taken.valuation_no = nearest.valuation_no
            ) then 'already settled'
        end as bar
    from nearest
    inner join stored_runs as run on nearest.run_id = run.run_id
),

-- A sale with no interval is still counted: in the run named, and in any that declined the order.
counting as (
    select
        $run_id as run_id,
        settlement_no,
        false as is_declined
    from sale
    where corrects = 0
    union all
    select
        earlier.run_id,
        sale.settlement_no,
        false as is_declined
    from sale
    inner join stored_matches as earlier on sale.corrects = earlier.settlement_no
    union all
    select
        declined.run_id,
        sale.settlement_no,
        true as is_declined
    from sale
    inner join stored_declined_orders as declined
        on sale.property_id = declined.property_id and sale.first_entry_no > declined.entry_no
),

judged as (
    select
        run_id,
        settlement_no,
        valuation_no,
        is_inside,
        case
            when bar is not null then bar
            when
                row_number() over (
                    partition by run_id, valuation_no, bar
                    order by first_entry_no, sold_on, settlement_no
                ) = 1
                then 'scored'
            else 'already settled'
        end as outcome
    from barred
    union all
    select
        counting.run_id,
        counting.settlement_no,
        null as valuation_no,
        null as is_inside,
        case
            when bool_or(sale.is_withdrawn) then 'sale withdrawn'
            when bool_or(counting.is_declined) then 'declined'
            else 'no interval'
        end as outcome
    from counting
    inner join sale on counting.settlement_no = sale.settlement_no
    anti join nearest
        on counting.settlement_no = nearest.settlement_no and counting.run_id = nearest.run_id
    group by counting.run_id, counting.settlement_no
)

select
    run_id,
    settlement_no,
    valuation_no::double as valuation_no,
    outcome,
    case when outcome = 'scored' then is_inside::double end as covered
from judged
order by run_id, settlement_no;
