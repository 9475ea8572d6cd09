-- Each sign-off, with the checkpoint that its signature must name: that of the entry before it.
-- An entry of definitions is passed over, as it is written with the sign-off and after the signing.
select
    signoff.*, -- noqa: AM04
    (
        select arg_max(entry.entry_no || ':' || entry.digest, entry.entry_no)
        from stored_entries as entry
        where entry.entry_no < signoff.entry_no and entry.kind != 'definitions'
    ) as checkpoint,
    signoff.entry_no < max(signoff.entry_no) over (
        partition by signoff.run_id, signoff.reviewer
    ) as is_replaced
from stored_signoffs as signoff
order by signoff.entry_no;
