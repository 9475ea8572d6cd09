-- The views of findings that can have no rows for some runs, and yet take time to plan.
select unnest(['availability', 'bias', 'stated', 'timing', 'width']) as name
where
    not exists (
        select 1 from stored_runs as run
        where run.run_id in ($run_ids) and run.model = 'supplied' -- noqa: RF02, RF03
    )
union all
select 'fairness' as name
where
    not exists (
        select 1 from stored_areas as area
        where area.run_id in ($run_ids) -- noqa: RF02, RF03
    )
union all
select 'live' as name
where not exists (
    select 1 from stored_valuations as issued
    where issued.run_id in ($run_ids) -- noqa: RF02, RF03
);
