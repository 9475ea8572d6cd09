-- A polynomial of degree 7 in x, given its coefficients from the constant up.
create macro polynomial(x, c) as
list_dot_product(
    c::double[], [1, x, pow(x, 2), pow(x, 3), pow(x, 4), pow(x, 5), pow(x, 6), pow(x, 7)]
);
