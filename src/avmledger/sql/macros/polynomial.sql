-- A polynomial of degree 7 in x, given its coefficients from the constant up.
create macro polynomial(x, c) as
list_dot_product(c, list_transform(range(8), lambda power: pow(x, power)));
