-- Wilson's bound on a share, with continuity correction: the upper for z > 0, else the lower.
create macro wilson_bound(share, n, z) as
case
    when share + sign(z) / (2 * n) >= 1 then 1
    when share + sign(z) / (2 * n) <= 0 then 0
    else (
        2 * n * share + sign(z) + pow(z, 2)
        + z * sqrt(pow(z, 2) + (2 * n * share + sign(z)) * (2 - 2 * share - sign(z) / n))
    ) / (2 * (n + pow(z, 2)))
end;
