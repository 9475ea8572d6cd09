-- One row per partition of a run's sales.
create view splits as
select
    run_id,
    split_no,
    regime,
    seed,
    n_train,
    n_calibration,
    n_test
from stored_splits;
