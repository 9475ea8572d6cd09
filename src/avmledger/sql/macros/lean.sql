-- How far a list's total leans toward its end: n times its Gini coefficient in that order.
create macro lean(amounts) as
list_dot_product(amounts, range(1 - len(amounts), len(amounts), 2)::double[]) / list_sum(amounts);
