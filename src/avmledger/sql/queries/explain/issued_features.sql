-- The columns that one issued interval was valued from.
select
    known.name,
    known.kind,
    feature.number,
    feature.label
from stored_valuation_features as feature
inner join stored_runs using (run_id)
inner join stored_columns as known using (dataset_id, column_no)
where feature.run_id = $run_id and feature.valuation_no = $valuation_no
order by known.column_no;
