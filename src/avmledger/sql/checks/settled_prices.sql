-- A sale stands once and scores one interval, a correction keeps the match of the price that it
-- replaces, and an interval is marked covered just when it holds the price.
-- Only for runs with rows in stored_matches.
with settled as (
    select
        *,
        count(*) filter (where is_current) over (partition by property_id, sold_on) as n_standing,
        count(*) filter (where is_current and outcome = 'scored')
            over (partition by valuation_no) as n_scoring
    from settlements
    where run_id = $run_id and 0 between $first_split and $last_split
),

judged as (
    select
        settled.entry_no,
        settled.settlement_no,
        case
            when settled.outcome = 'scored'
                then settled.price between issued.lower_bound and issued.upper_bound
        end as is_inside,
        case
            when settled.n_standing <> 1 then concat('stands ', settled.n_standing, ' times')
            when settled.n_scoring > 1 then 'scores an interval that another sale scores'
            when
                settled.corrects is not null
                and (
                    settled.property_id is distinct from earlier.property_id
                    or settled.sold_on is distinct from earlier.sold_on
                    or settled.outcome is distinct from earlier.outcome
                    or settled.valuation_no is distinct from earlier.valuation_no
                )
                then concat('differs in more than price from settlement ', settled.corrects)
            when
                settled.outcome = 'scored' and not coalesce(
                    issued.property_id = settled.property_id and issued.entry_no < settled.entry_no,
                    false
                )
                then 'scores an interval that its property did not have'
            when (settled.covered is distinct from is_inside) -- noqa: RF02
                then concat(
                    'has covered = ', settled.covered, ', but its price is ', settled.price,
                    ' and its bounds are ', issued.lower_bound, ' and ', issued.upper_bound
                )
        end as fault
    from settled
    left join settled as earlier on settled.corrects = earlier.settlement_no
    left join stored_valuations as issued
        on settled.run_id = issued.run_id and settled.valuation_no = issued.valuation_no
)

select
    entry_no,
    'stored_matches' as table_name,
    concat('settlement ', settlement_no, ' ', fault) as problem
from judged
where fault is not null;
