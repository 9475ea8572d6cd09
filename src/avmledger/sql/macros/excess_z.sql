-- By how many standard errors a share of n exceeds a ceiling, with continuity correction.
create macro excess_z(share, n, ceiling_share) as
(share - ceiling_share - 0.5 / n) / sqrt(greatest(ceiling_share * (1 - ceiling_share), 1e-12) / n);
