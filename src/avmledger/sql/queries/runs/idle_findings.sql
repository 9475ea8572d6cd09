-- The views of findings that can have no rows for some runs, and yet take time to plan.
select unnest(['availability', 'group_accuracy', 'order', 'stated', 'timing', 'width']) as name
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
select 'spatial' as name
where
    not exists (
        select 1 from stored_sites as site
        where site.run_id in ($run_ids) -- noqa: RF02, RF03
    )
union all
select 'chasing' as name
where
    not exists (
        select 1 from stored_claims as claim
        inner join stored_runs as run on claim.run_id = run.run_id
        where
            claim.run_id in ($run_ids) -- noqa: RF02
            and (
                claim.roll_row is not null
                or (claim.valued_on is not null and contains(run.binding_topics, 'ratio'))
            )
    )
union all
select 'live' as name
where not exists (
    select 1 from stored_calibrations as issued
    where issued.run_id in ($run_ids) -- noqa: RF02, RF03
);
