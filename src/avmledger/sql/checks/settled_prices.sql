-- A sale stands once and scores one interval, a correction keeps its property and the entry that
-- first recorded it, and an interval is marked covered just when it holds the price.
-- Only for runs with rows in stored_matches.
with settled as (
    select
        sale.*,
        matched.run_id,
        matched.outcome,
        matched.valuation_no,
        matched.covered,
        count(case when sale.replaced_in is null and not sale.is_withdrawn then 1 end)
            over (partition by sale.property_id, sale.sold_on) as n_standing,
        count(case when sale.replaced_in is null and matched.outcome = 'scored' then 1 end)
            over (partition by matched.valuation_no) as n_scoring,
        count(*) over (partition by sale.settlement_no) as n_rows
    from recorded_sales() as sale
    inner join stored_matches as matched using (settlement_no)
    where matched.run_id = $run_id and 0 between $first_split and $last_split
),

replaced as (
    select
        sale.*,
        matched.outcome,
        matched.valuation_no
    from recorded_sales() as sale
    left join stored_matches as matched
        on matched.run_id = $run_id and sale.settlement_no = matched.settlement_no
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
            when settled.n_standing > 1 then concat('stands ', settled.n_standing, ' times')
            when settled.n_rows > 1 then 'is matched or corrected more than once'
            when settled.n_scoring > 1 then 'scores an interval that another sale scores'
            when
                settled.corrects is not null
                and (
                    settled.property_id is distinct from earlier.property_id
                    or settled.first_entry_no is distinct from earlier.first_entry_no
                    or settled.entry_no <= earlier.entry_no
                    or settled.reason is null
                )
                then concat('is not a correction of settlement ', settled.corrects)
            when -- In format 1, only the price could change.
                settled.corrects is not null
                and settled.max_age_days is null
                and (
                    settled.sold_on is distinct from earlier.sold_on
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
    left join replaced as earlier on settled.corrects = earlier.settlement_no
    left join stored_valuations as issued
        on settled.run_id = issued.run_id and settled.valuation_no = issued.valuation_no
)

select
    entry_no,
    'stored_matches' as table_name,
    concat('settlement ', settlement_no, ' ', fault) as problem
from judged
where fault is not null;
