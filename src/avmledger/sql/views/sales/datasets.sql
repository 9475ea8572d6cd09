-- One row per file as read. The same file read with other options is another dataset.
create view datasets as
select
    dataset_id,
    name,
    sha256,
    n_sales,
    n_excluded,
    n_lookalikes,
    table_name,
    options,
    credit,
    entry_no
from stored_datasets;
