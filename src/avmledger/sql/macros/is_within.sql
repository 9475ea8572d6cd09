-- Whether an error is within a limit either way. The margin keeps one of exactly 10% on the inside.
create macro is_within(error, bound) as
abs(error) <= bound + 1e-12;
