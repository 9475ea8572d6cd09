-- One row per test sale in a split and subgroup that it belongs to, segments apart.
create view subgroup_sales as
select
    run_id,
    regime,
    split_no,
    0 as subgroup_no,
    'all' as kind,
    sale_no,
    price,
    valuation,
    covered
from tested_sales
union all
select
    tested.run_id,
    tested.regime,
    tested.split_no,
    member.subgroup_no,
    member.kind,
    tested.sale_no,
    tested.price,
    tested.valuation,
    tested.covered
from tested_sales as tested
inner join subgroup_members as member
    on tested.run_id = member.run_id and tested.sale_no = member.sale_no
where coalesce(member.only_regime, tested.regime) = tested.regime and member.kind <> 'segment';
