-- Every sale of a run, valued or not, in the file's order.
with judged as (
    select * from judged_sales
    where run_id = $run_id
),

claimed as (
    select * from claims
    where run_id = $run_id
),

results as (
    select * from sale_results
    where run_id = $run_id and regime = $regime
),

trimmed as (
    select sale_no from trimmed_sales
    where run_id = $run_id
),

levels as (
    select
        member.sale_no,
        strata.assessment_level
    from stored_strata as strata
    inner join stored_members as member using (run_id, subgroup_no)
    where strata.run_id = $run_id
),

scaled as (
    select
        claimed.sale_no,
        coalesce(levels.assessment_level, run.assessment_level) as assessment_level,
        -- Rounded, or the division and this product would leave dust.
        round(claimed.valuation * coalesce(levels.assessment_level, run.assessment_level), 6)
            as assessed_value
    from claimed
    inner join stored_runs as run on claimed.run_id = run.run_id
    left join levels on claimed.sale_no = levels.sale_no
    qualify bool_or(coalesce(levels.assessment_level, run.assessment_level) <> 1) over ()
)

select
    sales.property_id,
    sales.source_row,
    sales.sold_on,
    sales.price,
    sales.price * claimed.time_factor as adjusted_price,
    scaled.assessed_value,
    scaled.assessment_level,
    judged.valuation,
    judged.valuation / judged.price as ratio,
    case
        when judged.valuation > 0 then if(trimmed.sale_no is null, 'no', 'yes')
    end as is_trimmed,
    claimed.valued_on,
    claimed.fsd,
    claimed.confidence,
    claimed.lower_bound,
    claimed.upper_bound,
    case
        when claimed.state = 'range' then if(results.miss_rate = 0, 'yes', 'no')
    end as is_covered,
    results.n_tests,
    1 - results.miss_rate as coverage,
    claimed.state,
    claimed.supplier_row
from sales
left join judged on sales.sale_no = judged.sale_no
left join claimed on sales.sale_no = claimed.sale_no
left join results on sales.sale_no = results.sale_no
left join trimmed on sales.sale_no = trimmed.sale_no
left join scaled on sales.sale_no = scaled.sale_no
where sales.dataset_id = $dataset_id
order by sales.sale_no;
