-- One row per audit.
create view runs as
select
    run.run_id,
    run.dataset_id,
    run.model,
    run.method,
    run.level,
    run.is_log_scale,
    run.fails_above,
    run.holds_up_to,
    run.settings,
    run.environment,
    entry.recorded_at,
    run.entry_no,
    -- Format 1 recorded no name, and not every client reads JSON.
    coalesce(run.name, nullif(regexp_extract(run.settings, '"valuation":\["([^"]*)"', 1), ''))
        as name
from stored_runs as run
inner join stored_entries as entry on run.entry_no = entry.entry_no;
