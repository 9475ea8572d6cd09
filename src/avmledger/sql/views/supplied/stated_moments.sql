-- What a supplier stated beside what happened: for the whole, each band of its FSD or score, and
-- the listed and unlisted sales.
create view stated_moments as
with placed as (
    select
        member.run_id,
        member.sale_no,
        member.subgroup_no
    from stored_members as member
    inner join stored_subgroups as subgroup
        on member.run_id = subgroup.run_id and member.subgroup_no = subgroup.subgroup_no
    where subgroup.kind in ('stated_fsd', 'stated_confidence', 'listing')
    union all
    select
        run_id,
        sale_no,
        0 as subgroup_no
    from stored_claims
)

select
    stated.run_id,
    placed.subgroup_no,
    count(stated.confidence) as n_scored,
    avg(stated.confidence) as stated_ppe10,
    avg(stated.is_close) filter (where stated.confidence is not null) as ppe10,
    min(stated.confidence) as lowest_score,
    max(stated.confidence) as highest_score,
    avg(stated.confidence * (1 - stated.confidence)) as claimed_variance,
    var_pop(stated.is_close - stated.confidence) as found_variance,
    count(stated.fsd) as n_with_fsd,
    avg(pow(stated.fsd, 2)) as stated_square,
    avg(pow(stated.fsd_error, 2)) filter (where stated.fsd is not null) as found_square,
    -- That of the logarithm of their ratio, for one sale, by the delta method.
    avg(pow(stated.fsd_error, 4)) filter (where stated.fsd is not null) / pow(found_square, 2)
    + avg(pow(stated.fsd, 4)) / pow(stated_square, 2)
    - 2 * avg(pow(stated.fsd_error * stated.fsd, 2)) / (found_square * stated_square)
        as square_variance
from stated_errors() as stated
inner join placed on stated.run_id = placed.run_id and stated.sale_no = placed.sale_no
group by stated.run_id, placed.subgroup_no;
