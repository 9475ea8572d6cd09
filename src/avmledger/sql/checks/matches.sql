-- Each sale met the right interval among those that the ledger held when it was first recorded, and
-- has the right outcome. A sale with no maximum age of its own is matched by the rules of format 1.
-- Only for runs with rows in stored_calibrations.
with sale as (
    select
        recorded.*,
        recorded.max_age_days is null as is_format_1,
        coalesce(recorded.max_age_days, file.max_age_days) as max_age,
        recorded.corrects is null and file.run_id = $run_id as is_named
    from recorded_sales() as recorded
    left join stored_live_files as file on recorded.entry_no = file.entry_no
    where
        (recorded.corrects is null or recorded.max_age_days is not null)
        and 0 between $first_split and $last_split
),

-- Each state of each interval, with the entries and days between which it held.
states as (
    select
        changed.valuation_no,
        changed.entry_no,
        changed.valued_on,
        issued.property_id,
        issued.entry_no as issued_in,
        entry.recorded_at::date as recorded_on,
        min(entry.recorded_at::date) over of_interval as issued_on,
        coalesce(lead(changed.entry_no) over of_interval, 2147483647) as ended_in,
        lead(entry.recorded_at::date) over of_interval as ended_on
    from ( -- noqa: ST05
        select valuation_no, entry_no, valued_on from stored_valuations -- noqa: LT09
        where run_id = $run_id
        union all
        select valuation_no, entry_no, valued_on from stored_valuation_corrections -- noqa: LT09
        where run_id = $run_id
    ) as changed
    inner join stored_valuations as issued
        on issued.run_id = $run_id and changed.valuation_no = issued.valuation_no
    inner join stored_entries as entry on changed.entry_no = entry.entry_no
    window of_interval as (partition by changed.valuation_no order by changed.entry_no)
),

paired as (
    select
        sale.settlement_no,
        sale.sold_on,
        states.valuation_no,
        states.valued_on,
        states.issued_on,
        sale.entry_no >= states.entry_no and sale.entry_no < states.ended_in as is_standing,
        coalesce(
            not sale.is_format_1
            and states.entry_no < sale.first_entry_no and states.recorded_on < sale.sold_on
            and (states.ended_in >= sale.first_entry_no or states.ended_on >= sale.sold_on)
            and sale.sold_on between states.valued_on and states.valued_on + sale.max_age
            and not exists (
                select 1 from recorded_sales() as other
                where
                    other.property_id = sale.property_id and not other.is_withdrawn
                    and other.sold_on >= states.valued_on and other.sold_on < sale.sold_on
                    and other.entry_no <= sale.entry_no
                    and coalesce(other.replaced_in > sale.entry_no, true)
            ),
            false
        ) as is_committed
    from sale
    inner join states
        on sale.property_id = states.property_id and sale.first_entry_no > states.issued_in
),

met as (
    select
        settlement_no,
        count(valued_on) as n_dated,
        max({
            'is_committed': is_committed,
            'valued_on': valued_on,
            'valuation_no': valuation_no,
            'issued_on': issued_on
        }) filter (where valued_on <= sold_on) as best
    from paired
    where is_standing or is_committed
    group by settlement_no
),

audited as (
    select * from stored_sales
    where dataset_id = $dataset_id
),

known as (
    select sale.settlement_no from sale
    inner join audited on id_key(sale.property_id) = id_key(audited.property_id)
    where
        (sale.property_id = audited.property_id or not sale.is_format_1)
        and (
            sale.sold_on = audited.sold_on
            or (audited.sold_on is null and sale.price = audited.price)
        )
    union
    select sale.settlement_no from sale
    inner join audited on sale.price = audited.price and audited.property_id is null
    inner join met on sale.settlement_no = met.settlement_no
    where
        coalesce(audited.sold_on, sale.sold_on) = sale.sold_on
        and met.best['issued_on'] >= sale.sold_on
),

declined as (
    select distinct sale.settlement_no from sale
    inner join stored_declined_orders as asked
        on sale.property_id = asked.property_id and sale.first_entry_no > asked.entry_no
    where asked.run_id = $run_id
),

barred as (
    select
        sale.*,
        met.best['valuation_no'] as valuation_no,
        sale.is_named or coalesce(met.settlement_no, declined.settlement_no, earlier.run_id) > 0
            as is_expected,
        case
            when sale.is_withdrawn then 'sale withdrawn'
            when met.n_dated is null and declined.settlement_no is not null then 'declined'
            when met.n_dated is null then 'no interval'
            when met.n_dated = 0 then 'interval withdrawn'
            when met.best is null then 'dated after sale'
            when met.best['valued_on'] + sale.max_age < sale.sold_on then 'too old'
            when known.settlement_no is not null then 'price known'
        end as bar
    from sale
    left join met on sale.settlement_no = met.settlement_no
    left join known on sale.settlement_no = known.settlement_no
    left join declined on sale.settlement_no = declined.settlement_no
    left join stored_matches as earlier
        on earlier.run_id = $run_id and sale.corrects = earlier.settlement_no
),

scoring as (
    select
        matched.valuation_no,
        recorded.entry_no,
        coalesce(recorded.replaced_in, 2147483647) as replaced_in
    from stored_matches as matched
    inner join recorded_sales() as recorded on matched.settlement_no = recorded.settlement_no
    where matched.run_id = $run_id and matched.outcome = 'scored'
),

expected as (
    select
        barred.*,
        case
            when barred.bar is not null then barred.bar
            when
                row_number() over (
                    partition by barred.entry_no, barred.valuation_no, barred.bar
                    order by barred.first_entry_no, barred.sold_on
                ) > 1
                or exists (
                    select 1 from scoring
                    where
                        scoring.valuation_no = barred.valuation_no
                        and scoring.entry_no < barred.entry_no
                        and scoring.replaced_in > barred.entry_no
                )
                then 'already settled'
            else 'scored'
        end as outcome
    from barred
    where barred.is_expected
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
