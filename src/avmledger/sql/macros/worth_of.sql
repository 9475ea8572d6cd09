-- What stands for a property's worth: halfway between its price and its valuation, once that is
-- brought to the level of the prices.
create macro worth_of(price, valuation, median_ratio) as
(price + valuation / median_ratio) / 2;
