-- One row per sale in a comparison, with its fold there.
create view cv_folds as
select
    comparison_id,
    sale_no,
    case when fold is null then 'test' else 'train' end as role,
    fold
from stored_cv_folds;
