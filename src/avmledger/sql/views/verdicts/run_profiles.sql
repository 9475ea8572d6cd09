-- One row per run: its profile, and the topics that count toward its verdict. Format 1 recorded
-- no topics, and called every default profile residential, so its runs get those of their kind.
create view run_profiles as
with described as (
    select
        run.run_id,
        run.binding_topics,
        setting.profile,
        regexp_extract(run.settings, '"edition":"([^"]*)"', 1) as named_edition,
        coalesce(
            run.has_ranges,
            run.model = 'supplied' and regexp_matches(run.settings, '"(lower|fsd)":\["')
        ) as is_ranged,
        case
            when run.model <> 'supplied' then 'intervals'
            when is_ranged then 'lender'
            when regexp_matches(run.settings, '"valued_on":(null|"\d+-\d+-\d+)') then 'residential'
            else 'lender'
        end as default_profile,
        default_profile = 'residential'
        or setting.profile in ('residential-uniform', 'residential-rural', 'income', 'vacant-land')
            as is_for_rolls,
        not regexp_matches(
            run.settings,
            '"cod":\[5,15\].*"median_ratio":\[0.9,1.1\].*"mki":\[0.95,1.05\].*'
            || '"prb":\[-0.05,0.05\],"prd":\[0.98,1.03\],"target":1.0,"vei":\[-10,10\]'
        ) as sets_ratios
    from stored_runs as run
    inner join stored_ratio_settings as setting on run.run_id = setting.run_id
)

select
    run_id,
    case
        when binding_topics is null and profile = 'residential' then default_profile
        else profile
    end as profile,
    string_split(coalesce(
        binding_topics,
        concat(
            'coverage,bounds,width,live',
            case
                when is_for_rolls then ',availability'
                when default_profile = 'lender' then ',availability,accuracy,timing,fairness'
            end,
            case when is_for_rolls or sets_ratios then ',ratio' end
        )
    ), ',') as binding_topics,
    is_ranged as has_ranges,
    case
        when named_edition <> '' then named_edition
        when profile ilike '%.toml' and sets_ratios then 'own ranges'
        else 'IAAO 2013'
    end as edition
from described;
