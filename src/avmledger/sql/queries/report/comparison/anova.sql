-- The analysis of variance of the fold scores.
select
    scope,
    df_between,
    df_within,
    f,
    f_critical,
    p_value
from anova
where comparison_id = $comparison_id
order by scope;
