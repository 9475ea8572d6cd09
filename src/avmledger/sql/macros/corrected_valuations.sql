-- The last correction of each issued interval or declined order that has one.
create macro corrected_valuations() as table
    select
        run_id,
        valuation_no,
        valued_on,
        valued_on is null as is_withdrawn,
        reason,
        entry_no
    from stored_valuation_corrections
    qualify entry_no = max(entry_no) over (partition by run_id, valuation_no);
