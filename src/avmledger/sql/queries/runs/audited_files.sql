-- The hash of every file that the ledger has read.
select unnest([sha256, options ->> 'join_sha256']) as sha256
from stored_datasets
union
select unnest(options ->> '$.other_join_sha256[*]') as sha256
from stored_datasets
union
select settings ->> '$.file.sha256' as sha256
from stored_runs
union
select sha256
from stored_live_files;
