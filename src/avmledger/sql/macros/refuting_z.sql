-- How many standard errors past a standard it takes to fail it. Each such test, or family of
-- `n_tests`, may spend a tenth of the error budget.
create macro refuting_z(false_alarm_rate, n_tests) as
normal_quantile(1 - false_alarm_rate / (10 * n_tests));
