-- Which of m calibration scores is the threshold: ceil((m + 1) × level), in exact arithmetic.
create macro conformal_rank(m, level) as
ceil((m::bigint + 1) * level::decimal(9, 8))::integer;
