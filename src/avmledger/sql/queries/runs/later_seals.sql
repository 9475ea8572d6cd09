-- The seals of reports on the ledger as it stood at one entry. A snapshot's own views end there.
select
    report.entry_no,
    report.sha256,
    report.release,
    entry.recorded_at,
    entry.recorded_by,
    entry.entry_no || ':' || entry.digest as checkpoint
from ledger.stored_reports as report
inner join ledger.stored_entries as entry on report.entry_no = entry.entry_no
where report.shows_entry_no = $entry_no -- noqa: RF02
order by report.entry_no;
