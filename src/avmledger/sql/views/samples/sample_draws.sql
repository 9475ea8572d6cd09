-- One row per draw of a sample, with counts that would show someone drawing until they liked it.
create view sample_draws as
with sourced as (
    select
        run.run_id,
        dataset.sha256,
        -- A run that is recorded again with other options has another seed.
        count(*) over (partition by dataset.sha256, run.model, run.name) as n_like_runs
    from runs as run
    inner join stored_datasets as dataset on run.dataset_id = dataset.dataset_id
)

select
    drawn.sample_id,
    drawn.run_id,
    drawn.size,
    drawn.strata,
    drawn.seed,
    row_number() over (partition by sourced.sha256 order by drawn.sample_id) as draw_no,
    count(*) over (partition by sourced.sha256) as n_draws,
    sourced.n_like_runs,
    entry.recorded_at,
    entry.recorded_by,
    drawn.entry_no
from stored_samples as drawn
inner join sourced on drawn.run_id = sourced.run_id
inner join stored_entries as entry on drawn.entry_no = entry.entry_no;
