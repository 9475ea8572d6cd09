-- One row per reviewer's decision on a run. A later one does not erase an earlier one.
create view signoffs as
select
    signoff.run_id,
    signoff.reviewer,
    signoff.decision,
    signoff.note,
    entry.recorded_at,
    signoff.entry_no,
    signoff.verdict,
    try_cast(signoff.signed_at as timestamp) as signed_at,
    signoff.statement,
    signoff.signature,
    signoff.signing_key
from stored_signoffs as signoff
inner join stored_entries as entry on signoff.entry_no = entry.entry_no;
