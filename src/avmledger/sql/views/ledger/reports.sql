-- One row per report that was sealed as it was written.
create view reports as
select
    report.entry_no,
    report.sha256,
    report.form,
    report.shows_entry_no,
    report.release,
    entries.recorded_at,
    entries.recorded_by,
    entries.checkpoint
from stored_reports as report
inner join entries on report.entry_no = entries.entry_no;
