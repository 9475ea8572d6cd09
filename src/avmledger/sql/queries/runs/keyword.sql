-- A row if the word cannot name a table unless it is quoted.
select keyword_name
from duckdb_keywords()
where keyword_name = $word and keyword_category <> 'unreserved';
