-- A number, or null in place of infinity and NaN, which compare in surprising ways.
create macro finite_or_null(x) as
case when isfinite(x) then x end;
