-- The id that a mistyped one most likely meant.
select property_id
from sales
where dataset_id = $dataset_id
order by
    ltrim(lower(property_id), '0') <> ltrim(lower($property_id), '0') asc,
    jaro_similarity(property_id, $property_id) desc,
    sale_no asc
limit 1;
