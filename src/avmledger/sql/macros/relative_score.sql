-- The interval score, with all in multiples of the valuation. The caps keep one absurd range or
-- price from adding so much noise that no test could fail.
create macro relative_score(price, low, high, penalty) as
least(high - low, 10) + penalty * least(greatest(low - price, price - high, 0), 1);
