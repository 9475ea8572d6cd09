-- exp(x) − 1 − x, without the loss of digits near zero.
create macro beyond_tangent(x) as
case when x < 1e-3 then x * x / 2 * (1 + x / 3) else exp(x) - 1 - x end;
