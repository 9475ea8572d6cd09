"""The ranking, on arrays."""

import numpy as np

from avmledger.audit.cascade import Grid, folds_of, rank


def ranked(errors, areas, n_areas):
    valuations, grid = np.exp(errors), Grid(n_areas, [])
    folds = folds_of(np.arange(len(areas)))
    return rank(valuations, np.ones_like(valuations), grid.cells(areas, valuations), folds, grid)


def test_declining_hard_homes_lifts_nobody():
    generator = np.random.default_rng(0)
    is_hard = np.arange(6000) % 2 == 0
    # The best is far ahead on hard homes, which would sink the second in an average of margins.
    typical = np.where(is_hard, [[0.12], [0.3], [0.3]], [[0.04], [0.045], [0.05]])
    errors = generator.normal(0, typical)
    errors[2, is_hard] = np.nan
    assert np.nanmean(np.abs(errors), axis=1).argmin() == 2
    assert ranked(errors, np.zeros(6000, int), 1)[0].tolist() == [[0, 1, 2]] * 2


def test_a_thin_cell_follows_the_whole_and_a_full_one_its_own_sales():
    areas = np.repeat(np.arange(6), [1000, 1000, 1000, 1000, 1000, 2])
    typical = np.where(np.isin(areas, [4, 5]), [[0.12], [0.09]], [[0.09], [0.12]])
    errors = np.random.default_rng(0).normal(0, typical)
    errors[:, areas == 5] = [[0.08], [0.05]]
    assert ranked(errors, areas, 6)[0, :, 0].tolist() == [0, 0, 0, 0, 0, 1, 0]


def test_a_fold_has_no_say_in_its_own_order():
    errors, areas = np.tile([[0.05], [0.06]], 500), np.zeros(500, int)
    errors[0, folds_of(np.arange(500)) == 3] = 0.3
    assert ranked(errors, areas, 1)[:, 1, 0].tolist() == [1, 1, 1, 0, 1, 1]
