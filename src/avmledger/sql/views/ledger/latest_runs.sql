-- One row per run that a command with no run could mean: those that were recorded last, together,
-- and any that have been repeated since.
create view latest_runs as
with asked as (
    select
        run_id,
        entry_no
    from stored_runs
    union all
    select
        run_id,
        entry_no
    from stored_repeats
)

select distinct asked.run_id
from asked
where asked.entry_no >= (select max(run.entry_no) from stored_runs as run);
