-- One row per split: the range in which its coverage falls at least 95% of the time if nothing
-- is wrong.
create view split_bands as
with laws as (
    select
        tested.run_id,
        tested.split_no,
        tested.regime,
        count(*) as n,
        count(*) filter (where tested.covered) as n_covered,
        avg(law.expected_rate) as rate,
        -- Calibration groups err independently, so each one's noise counts by its share squared.
        sum(law.dispersion) as total_dispersion
    from tested_sales as tested
    inner join miss_laws as law
        on
            tested.run_id = law.run_id
            and tested.split_no = law.split_no
            and tested.group_no = law.group_no
    where tested.covered is not null
    group by tested.run_id, tested.split_no, tested.regime, tested.group_no
),

pooled as (
    select
        run_id,
        split_no,
        regime,
        sum(n)::bigint as n_all,
        sum(n_covered) as n_covered,
        sum(n * rate) / sum(n) as pooled_rate,
        sum(n * total_dispersion) / pow(sum(n), 2) as dispersion
    from laws
    group by run_id, split_no, regime
),

outcomes as (
    select
        *,
        unnest(range(
            greatest(0, n_all * pooled_rate - miss_reach(n_all, pooled_rate, dispersion))::bigint,
            least(n_all, n_all * pooled_rate + miss_reach(n_all, pooled_rate, dispersion))::bigint
            + 1
        )) as n_misses
    from pooled
),

tails as (
    select
        *,
        sum(
            case
                when pooled_rate = 0 then (n_misses = 0)::double
                else miss_probability(n_misses, n_all, pooled_rate, dispersion)
            end
        ) over (partition by run_id, split_no, regime order by n_misses desc) as tail
    from outcomes
)

select
    run_id,
    split_no,
    regime,
    n_all as n_intervals,
    n_covered / n_all as coverage,
    1 - max(n_misses) filter (where tail >= 0.025) / n_all as band_low,
    1 - max(n_misses) filter (where tail >= 0.975) / n_all as band_high
from tails
group by run_id, split_no, regime, n_all, n_covered;
