-- Whether a recorded figure equals the expected one, but for rounding in numbers of this size.
create macro agrees(recorded, expected, size) as
coalesce(
    recorded is not distinct from expected
    or abs(recorded - expected) <= 1e-10 * (abs(size) + abs(finite_or_null(expected))),
    false
);
