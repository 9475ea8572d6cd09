-- The sampling variance of the median of a list of ratios, if their logarithms are normal.
create macro median_variance(ratios) as
pi() / 2 * pow(list_median(ratios), 2)
* list_var_samp(list_transform(ratios, lambda ratio: ln(ratio))) / len(ratios);
