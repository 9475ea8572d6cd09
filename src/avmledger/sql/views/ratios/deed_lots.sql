-- For supplied figures, one row per parcel that was excluded because its price is for several.
create view deed_lots as
select
    lot.run_id,
    lot.source_row,
    lot.property_id,
    lot.sold_on,
    lot.price,
    lot.valuation,
    lot.valuation / lot.price as ratio,
    excluded.reason
from stored_deed_lots as lot
inner join stored_runs as run on lot.run_id = run.run_id
left join stored_exclusions as excluded
    on run.dataset_id = excluded.dataset_id and lot.source_row = excluded.source_row;
