-- One row per sale in a split, with its role there.
create view assignments as
select
    run_id,
    split_no,
    sale_no,
    case role_no when 0 then 'train' when 1 then 'calibration' when 2 then 'test' end as role
from stored_assignments;
