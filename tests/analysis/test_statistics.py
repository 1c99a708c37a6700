from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gpvision.analysis.statistics import a12, differences, friedman, holm, paired_t, rank_biserial, wilcoxon
from gpvision.harness.report.estimates import Estimate

A, B = (pd.Series(each) for each in np.random.default_rng(0).normal([[0], [0.8]], 1, (2, 9)))


def test_the_interval_is_students():
    estimate = Estimate.of(pd.Series([1.0, 2, 3]))
    assert estimate == pytest.approx((2, 4.302653 / 3**0.5, 3))
    assert (estimate.text(1), Estimate.of(pd.Series([0.5])).text(2)) == ("2.0 ± 2.5 (3)", "0.50 (1)")


def test_pairs_follow_the_seeds_and_not_the_order():
    gaps = differences(A, B[::-1].drop(4))
    assert paired_t(gaps) == pytest.approx(stats.ttest_rel(A.drop(4), B.drop(4)).pvalue)
    assert wilcoxon(gaps) == pytest.approx(stats.wilcoxon(A.drop(4), B.drop(4)).pvalue)


def test_ties_and_single_seeds_give_no_false_finding():
    same = differences(A, A * 3 / 3)
    assert paired_t(same) == wilcoxon(same) == friedman(pd.DataFrame({"a": A, "b": A, "c": A})) == 1
    assert np.isnan([paired_t(A[:1]), wilcoxon(A[:1]), friedman(pd.DataFrame({"a": A, "b": B}))]).all()
    assert paired_t(differences(A + 0.1, A)) == 0


def test_holm_steps_down_and_skips_what_was_not_tested():
    adjusted = holm([0.04, np.nan, 0.01, 0.03, 0.005, 0.9])
    np.testing.assert_allclose(adjusted, [0.09, np.nan, 0.04, 0.09, 0.025, 0.9])


@pytest.mark.parametrize(("wins", "losses"), [(11, 3), (3, 11), (14, 14), (6, 0), (70, 50)])
def test_gaps_of_one_size_get_the_sign_tests_p(wins, losses):
    gaps = pd.Series([0.01] * wins + [-0.01] * losses + [0] * 2)
    assert wilcoxon(gaps) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_gaps_that_partly_tie_get_the_permutation_tests_p():
    gaps = pd.Series([1, 1, 1, -1, 2, 2, 2, -2, 3, 3, 3, 3, -3, 5.0])
    ranks = stats.rankdata(gaps.abs())
    sums = np.array(list(product((-1, 1), repeat=len(gaps)))) @ ranks
    assert wilcoxon(gaps) == pytest.approx(np.mean(abs(sums) >= abs(ranks @ np.sign(gaps))))


@pytest.mark.parametrize(
    ("rows", "p"),
    [
        ([[1, 2, 3, 4]] * 2, 1 / 24),
        ([[1, 2, 3]] * 3, 1 / 36),
        ([[0, 0, 1]] * 4, 1 / 27),
        ([[1, 2, 3], [3, 2, 1]], 1),
    ],
)
def test_friedman_on_few_blocks_is_exact(rows, p):
    assert friedman(pd.DataFrame(rows)) == pytest.approx(p)


def test_friedman_on_many_blocks_repeats_and_nears_chi_squared():
    blocks = pd.DataFrame(np.random.default_rng(0).normal([0, 0.2, 0.4, 0.6], 1, (30, 4)))
    expected = stats.friedmanchisquare(*blocks.to_numpy().T).pvalue
    assert friedman(blocks) == friedman(blocks) == pytest.approx(expected, abs=0.01)


def test_effect_sizes_agree_with_scipys_rank_sums():
    first, second = (
        pd.Series(each) for each in np.random.default_rng(0).integers(0, 6, (2, 15)).astype(float)
    )
    assert a12(first, second[:9]) == pytest.approx(stats.mannwhitneyu(first, second[:9]).statistic / (15 * 9))
    untied = (first != second).sum()
    positive = stats.wilcoxon(first, second, alternative="greater", method="approx").statistic
    assert rank_biserial(first - second) == pytest.approx(4 * positive / (untied * (untied + 1)) - 1)
    assert rank_biserial(first - first) == 0
