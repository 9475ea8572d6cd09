-- Every run, with its verdict and the latest decision on it.
with decisions as (
    select
        run_id,
        arg_max(decision, entry_no) as signoff
    from signoffs
    group by run_id
)

select
    runs.run_id,
    datasets.name as dataset,
    datasets.n_sales,
    runs.model,
    runs.method,
    runs.level,
    runs.recorded_at,
    run_verdicts.verdict,
    run_verdicts.n_fails,
    run_verdicts.n_unclear,
    run_verdicts.n_holds,
    decisions.signoff,
    runs.settings ->> '$.valuation[0]' as valuation,
    runs.name
from runs
inner join datasets using (dataset_id)
inner join run_verdicts using (run_id)
left join decisions using (run_id)
order by runs.run_id;
