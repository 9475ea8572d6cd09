-- Supplied figures are tested as they were given.
-- Only for runs with rows in stored_claims.
select
    run.entry_no,
    'stored_intervals' as table_name,
    concat(
        'sale ', tested.sale_no, ' in split ', tested.split_no, ' is valued at ', tested.valuation,
        ' from ', tested.lower_bound, ' to ', tested.upper_bound, ', but was supplied at ',
        claims.valuation, ' from ', claims.lower_bound, ' to ', claims.upper_bound
    ) as problem
from tested_sales as tested
inner join stored_runs as run on tested.run_id = run.run_id
left join claims on tested.run_id = claims.run_id and tested.sale_no = claims.sale_no
where
    tested.run_id between $first_run and $last_run
    and tested.split_no between $first_split and $last_split
    and tested.regime in ('supplied', 'unadjusted')
    and (
        tested.valuation is distinct from claims.valuation
        or case
            when claims.state = 'range'
                then
                    not agrees(tested.lower_bound, claims.lower_bound, tested.price)
                    or not agrees(tested.upper_bound, claims.upper_bound, tested.price)
            else tested.covered is not null
        end
    );
