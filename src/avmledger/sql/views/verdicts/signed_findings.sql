-- One row per finding as it stood when a reviewer signed.
create view signed_findings as
select
    entry_no,
    run_id,
    regime,
    topic,
    statistic,
    dimension,
    subgroup,
    n_sales,
    estimate,
    verdict,
    is_binding
from stored_signed_findings;
