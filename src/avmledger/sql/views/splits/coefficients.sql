-- One row per term of a linear fit. On the method's scale, a valuation is the sum of
-- coefficient × (value − train_mean) / train_sd, and the intercept's value is 1. Where the
-- intercept's row has lowest and highest, the valuation is then held between them.
create view coefficients as
select
    run_id,
    split_no,
    coalesce(feature || ' = ' || category, feature, 'intercept') as term,
    train_mean,
    train_sd,
    coefficient,
    term_no,
    feature,
    category,
    lowest,
    highest
from stored_terms;
