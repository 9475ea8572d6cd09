-- One row per sealed cascade.
create view cascades as
select
    sealed.cascade_id,
    sealed.areas,
    sealed.tiers,
    entry.recorded_at,
    entry.checkpoint,
    sealed.entry_no
from stored_cascades as sealed
inner join entries as entry on sealed.entry_no = entry.entry_no;
