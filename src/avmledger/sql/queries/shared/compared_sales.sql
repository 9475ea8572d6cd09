-- One row per run and sale, for setting runs side by side: each sale once, averaged over the splits
-- that tested it. A sale has one `sale_key` and value band, whichever dataset it is in.
-- With no regime, each run has the regime that its accuracy is judged in.
-- noqa: disable=RF02
with chosen as (
    select
        run.run_id,
        run.dataset_id,
        run.level,
        dataset.sha256,
        dataset.options ->> '$.reading.id' as id_column,
        dataset.options ->> '$.reading.date' as date_column
    from runs as run
    inner join datasets as dataset on run.dataset_id = dataset.dataset_id
    where run.run_id in ($run_ids)
),

chosen_splits as (
    select
        split.run_id,
        split.split_no,
        chosen.level
    from splits as split
    inner join chosen on split.run_id = chosen.run_id
    qualify split.regime = coalesce(
        $regime,
        arg_min(split.regime, regime_rank(split.regime)) over (partition by split.run_id)
    )
),

errors as (
    select
        tested.run_id,
        tested.sale_no,
        tested.valuation,
        tested.covered,
        tested.valuation / tested.price - 1 as error,
        -- A token price or a wild fit must not drown all the other errors.
        least(ln(greatest(tested.valuation / tested.price, exp(-1))), 1) as log_error,
        greatest(tested.valuation, tested.price / 100) as unit,
        case
            when tested.covered is not null
                then relative_score(
                    tested.price / unit, tested.lower_bound / unit, tested.upper_bound / unit,
                    2 / (1 - split.level)
                )
        end as score
    from tested_sales as tested
    inner join chosen_splits as split
        on tested.run_id = split.run_id and tested.split_no = split.split_no
),

measured as (
    select
        run_id,
        sale_no,
        avg(valuation) as valuation,
        avg(error) as error,
        avg(abs(error)) as absolute_error,
        avg(abs(log_error)) as log_error,
        avg(log_error) as bias,
        avg(is_within(error, 0.1)::double) as ppe10,
        avg((error > 0 and not is_within(error, 0.2))::double) as right_tail,
        avg(score) as interval_score,
        avg(covered::double) as coverage
    from errors
    group by run_id, sale_no
),

-- One file can give a sale a row for each supplier, so rows serve only where ids cannot.
readings as (
    select
        count(distinct sha256) = 1 as is_one_file,
        count(distinct dataset_id) > 1 and count(distinct [id_column, date_column]) = 1 as needs_ids
    from chosen
),

described as (
    select
        sale.dataset_id,
        sale.sale_no,
        sale.property_id,
        case
            when readings.is_one_file and not (readings.needs_ids and sale.property_id is not null)
                then concat_ws('|', sale.source_row, sale.price)
            else concat_ws(
                '|', ltrim(regexp_replace(upper(sale.property_id), '[^\pL\pN]', '', 'g'), '0'),
                sale.sold_on, sale.price
            )
        end as description
    from sales as sale
    cross join readings
    where sale.dataset_id in (select chosen.dataset_id from chosen)
),

keyed as (
    select
        dataset_id,
        sale_no,
        hash(concat(
            description, '|',
            row_number() over (partition by dataset_id, hash(description) order by sale_no)
        )) as sale_key,
        hash(property_id) as property_key
    from described
),

listed as (
    select
        chosen.run_id,
        keyed.sale_no,
        keyed.sale_key,
        keyed.property_key,
        clustered.cluster_no,
        case when claim.sale_no is not null then (claim.valuation is not null)::double end
            as hit_rate,
        measured.valuation,
        measured.error,
        measured.absolute_error,
        measured.log_error,
        measured.bias,
        measured.ppe10,
        measured.right_tail,
        measured.interval_score,
        measured.coverage
    from chosen
    inner join keyed on chosen.dataset_id = keyed.dataset_id
    left join measured on chosen.run_id = measured.run_id and keyed.sale_no = measured.sale_no
    left join claims as claim
        on chosen.run_id = claim.run_id and keyed.sale_no = claim.sale_no
    left join sale_clusters as clustered
        on chosen.run_id = clustered.run_id and keyed.sale_no = clustered.sale_no
    where coalesce(measured.sale_no, claim.sale_no) is not null
),

-- Bands of price would make even a perfect valuer look bad at both ends.
agreed as (
    select
        sale_key,
        median(valuation)::float as valuation
    from listed
    where valuation is not null
    group by sale_key
),

cut as (
    select
        quantile_disc(valuation, [0.2, 0.4, 0.6, 0.8]) as fifths,
        list_sort(list_distinct([printf('%.3g', edge)::double for edge in fifths])) as edges
    from agreed
),

banded as (
    select
        agreed.sale_key,
        cut.edges,
        1 + len([edge for edge in cut.edges if edge < agreed.valuation]) as band
    from agreed
    cross join cut
)

select
    listed.*,
    banded.band,
    case when banded.band > 1 then banded.edges[banded.band - 1] end as above,
    banded.edges[banded.band] as up_to
from listed
left join banded on listed.sale_key = banded.sale_key;
