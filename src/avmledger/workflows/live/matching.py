"""Which issued interval each newly settled sale meets, in every run that valued the property.

A sale is matched once, against what the ledger holds when its price arrives. So no interval that
is recorded afterwards can be scored by it, whatever date that interval bears.
"""

import numpy as np

from avmledger.ledger.part import Part
from avmledger.ledger.reader import Reader
from avmledger.workflows.run.split_rows import Columns

# The registered batch has settlement_no, property_id, day, price and corrects (0 for a new sale).
_MATCHES = """
with sale as (select *, date '1970-01-01' + day as sold_on from batch),

nearest as (
    select
        sale.*, issued.run_id, issued.valuation_no, issued.valued_on, issued.entry_no,
        sale.price between issued.lower_bound and issued.upper_bound as is_inside
    from sale inner join stored_valuations as issued using (property_id)
    where sale.corrects = 0
    qualify row_number() over (
        partition by issued.run_id, sale.settlement_no
        order by valued_on > sold_on, abs(valued_on - sold_on), valuation_no desc
    ) = 1
),

barred as (
    select
        nearest.*,
        case
            when valued_on > sold_on then 'dated after sale'
            when sold_on - valued_on > $max_age_days then 'too old'
            when exists (
                select 1 from stored_sales as known
                where known.dataset_id = run.dataset_id and known.property_id = nearest.property_id
                    and coalesce(known.sold_on = nearest.sold_on, known.price = nearest.price)
            ) then 'price known'
            -- With no id in the run, any sale at that price may be this one.
            when entry.recorded_at::date >= sold_on and exists (
                select 1 from stored_sales as known
                where known.dataset_id = run.dataset_id and known.property_id is null
                    and known.price = nearest.price
                    and coalesce(known.sold_on = nearest.sold_on, true)
            ) then 'price known'
            when exists (
                select 1 from stored_matches as earlier
                where earlier.run_id = nearest.run_id and earlier.outcome = 'scored'
                    and earlier.valuation_no = nearest.valuation_no
            ) then 'already settled'
        end as bar
    from nearest
    inner join stored_runs as run on nearest.run_id = run.run_id
    inner join stored_entries as entry on nearest.entry_no = entry.entry_no
),

judged as (
    select
        run_id, settlement_no, valuation_no, is_inside,
        coalesce(bar, case
            when sold_on = min(sold_on) over (partition by run_id, valuation_no, bar) then 'scored'
            else 'already settled'
        end) as outcome
    from barred
    union all
    select $run_id, settlement_no, null, null, 'no interval' from sale
    anti join (select * from nearest where run_id = $run_id) using (settlement_no)
    where corrects = 0
    union all
    select
        earlier.run_id, sale.settlement_no, earlier.valuation_no,
        sale.price between issued.lower_bound and issued.upper_bound, earlier.outcome
    from sale inner join stored_matches as earlier on sale.corrects = earlier.settlement_no
    left join stored_valuations as issued
        on earlier.run_id = issued.run_id and earlier.valuation_no = issued.valuation_no
)

select
    run_id, settlement_no, valuation_no::double as valuation_no, outcome,
    case when outcome = 'scored' then is_inside::double end as covered
from judged order by run_id, settlement_no
"""


def register(reader: Reader, sales: Columns) -> None:
    """Make the sales the table `batch`, with their dates as day numbers."""
    columns = {name: values for name, values in sales.items() if name != "sold_on"}
    reader.connection.register("batch", columns | {"day": sales["sold_on"].astype(np.int32)})


def match_part(reader: Reader, sales: Columns, run_id: int, max_age_days: int) -> Part:
    register(reader, sales)
    found = reader.arrays(_MATCHES, {"run_id": run_id, "max_age_days": max_age_days})
    for name in ("valuation_no", "covered"):
        found[name] = np.ma.filled(found[name], np.nan)
    return Part("stored_matches").add(found)
