-- One row per write to the ledger. Each digest covers the entry's rows and the entry before it.
create view entries as
select
    entry_no,
    kind,
    recorded_at,
    recorded_by,
    digest,
    previous_digest,
    entry_no || ':' || digest as checkpoint,
    manifest
from stored_entries;
