-- An id without the leading zeros that a spreadsheet drops, from each of its parts.
create macro id_key(id) as
regexp_replace(id, '(^|\|)0+([0-9])', '\1\2', 'g');
