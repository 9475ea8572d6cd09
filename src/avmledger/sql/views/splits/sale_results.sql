-- One row per sale and regime, averaged over the splits that tested it. Repeated splits reuse the
-- same sales, so this is what subgroup figures and verdicts count.
create view sale_results as
select
    tested.run_id,
    tested.regime,
    tested.sale_no,
    count(*) as n_tests,
    avg((not tested.covered)::double) as miss_rate,
    avg((tested.price > tested.upper_bound)::double) as above_rate,
    avg((tested.price < tested.lower_bound)::double) as below_rate,
    avg(isinf(tested.width)::double) as unbounded_rate,
    avg(tested.width) as mean_width,
    avg(abs(tested.price - tested.valuation)) as mae,
    avg(tested.price) as price,
    avg(tested.valuation) as mean_valuation,
    avg(law.expected_rate) as expected_rate,
    avg(law.dispersion) as dispersion
from tested_sales as tested
inner join miss_laws as law
    on
        tested.run_id = law.run_id
        and tested.split_no = law.split_no
        and tested.group_no = law.group_no
group by tested.run_id, tested.regime, tested.sale_no;
