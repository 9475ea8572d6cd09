-- One row per one-way ANOVA of the best candidates' fold scores. Folds overlap, so it overstates
-- its certainty: draw conclusions from pairwise_tests.
create view anova as
select
    comparison_id,
    scope,
    df_between,
    df_within,
    f,
    f_critical,
    p_value
from stored_anova;
