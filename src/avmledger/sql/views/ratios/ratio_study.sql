-- One row per split, subgroup and statistic of the ratio valuation / price. Valuations that are
-- not positive are left out. Verdicts are on the trimmed figures of `judged_sales`: for a fitted
-- run, the rows with no split_no.
create view ratio_study as
select * from ratio_table('all'); -- noqa: AM04
