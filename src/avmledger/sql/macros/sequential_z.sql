-- How many standard errors past a standard it takes to fail it, where the test is looked at after
-- every sale: Robbins's normal mixture boundary, on a tenth of the error budget.
create macro sequential_z(false_alarm_rate, n) as
sqrt((1 + 100 / n) * (ln(1 + n / 100) - 2 * ln(false_alarm_rate / 10)));
