-- How many independent sales put a share z standard errors from an edge that lies `gap` away:
-- the inverse of `excess_z`.
create macro sales_to_tell(gap, edge, z) as
pow(z * sqrt(abs(edge * (1 - edge))) + sqrt(z * z * abs(edge * (1 - edge)) + 2 * abs(gap)), 2)
/ case when gap > 1e-6 then pow(2 * gap, 2) end;
