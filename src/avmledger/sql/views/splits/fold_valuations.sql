-- For cv-plus: one row per test sale and fold, valued by the model that left the fold out.
create view fold_valuations as
select
    run_id,
    split_no,
    sale_no,
    fold,
    valuation
from stored_fold_valuations;
