-- A run's accuracy is judged in the first of these regimes that it has.
create macro regime_rank(regime) as
list_position(['supplied', 'random', 'forward', 'area', 'date', 'live'], regime);
