-- How many rows each choice has, where `listing` is all of group_sales.sql or group_issued.sql.
select
    count(*) as n_all,
    count(covered) as n_with_interval,
    count(*) filter (where not covered) as n_missed,
    count(*) filter (where is_far) as n_far,
    count(*) filter (where valuation is null) as n_unvalued
from listing;
