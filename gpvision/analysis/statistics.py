"""Tests over seeds. Scores are Series, and their indices say which belong together."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from gpvision.harness.report.estimates import DIGITS
from gpvision.metrics import ratio

# Beyond these sizes, the large-sample approximations are good and counting is slow.
MOST_EXACT_PAIRS = 1000
MOST_PERMUTED_BLOCKS, MOST_PERMUTED_SCORES = 50, 1000
PERMUTATIONS = 49_999


def differences(first: pd.Series, second: pd.Series) -> pd.Series:
    """For the indices that both have. Two equal infinities tie."""
    pairs = pd.concat((first, second), axis=1, keys=("first", "second")).dropna()
    return (pairs["first"] - pairs["second"]).fillna(0).round(DIGITS)


def paired_t(gaps: pd.Series) -> float:
    """The two-sided p that paired differences have a mean of 0. NaN for fewer than two, or an infinite one."""
    if len(gaps) < 2 or np.isinf(gaps).any():
        return math.nan
    if gaps.nunique() == 1:
        return float(gaps.iloc[0] == 0)
    return float(2 * stats.t.sf(abs(gaps.mean()) / gaps.sem(), len(gaps) - 1))


def wilcoxon(gaps: pd.Series) -> float:
    """The exact two-sided p of the signed-rank test. Pairs that tie are left out.

    scipy's is exact only where no two gaps are of one size, and its permutation test only for a few pairs.
    """
    if len(gaps) < 2:
        return math.nan
    ranks = signed_ranks(gaps)
    if len(ranks) > MOST_EXACT_PAIRS:
        return float(stats.wilcoxon(ranks).pvalue)
    doubled = (2 * ranks).astype(int)  # Tied ranks may end in a half.
    # The chance of each rank sum up to the lesser of the two, if every sign is a coin's toss.
    chances = np.zeros(1 + min(doubled[doubled > 0].sum(), -doubled[doubled < 0].sum()))
    chances[0] = 1
    for rank in doubled.abs():
        chances[rank:] += chances[:-rank]
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def signed_ranks(gaps: pd.Series) -> pd.Series:
    untied = gaps[gaps != 0]
    return untied.abs().rank() * np.sign(untied)


def rank_biserial(gaps: pd.Series) -> float:
    """The signed-rank test's effect size: 1 if every untied gap is positive, and -1 if every one is negative."""
    ranks = signed_ranks(gaps)
    return float(ratio(ranks.sum(), ranks.abs().sum())) if len(gaps) else math.nan


def a12(first: pd.Series, second: pd.Series) -> float:
    """Vargha and Delaney's effect size: the chance that one of `first` exceeds one of `second`. Ties are half."""
    first, second = first.dropna(), second.dropna()
    ranks = stats.rankdata(np.concatenate((first, second)).round(DIGITS))
    return float(ranks[: len(first)].mean() - (len(first) + 1) / 2) / len(second)


def friedman(blocks: pd.DataFrame) -> float:
    """The p that three or more columns rank alike in the rows. NaN for fewer, or for a single row.

    It counts every order of each row, or where there are too many, a fixed random sample of them.
    """
    if blocks.shape[1] < 3 or len(blocks) < 2:
        return math.nan
    columns = blocks.round(DIGITS).rank(axis=1).to_numpy().T
    if not np.ptp(columns):
        return 1.0
    if len(blocks) > MOST_PERMUTED_BLOCKS or blocks.size > MOST_PERMUTED_SCORES:
        return float(stats.friedmanchisquare(*columns).pvalue)
    test = stats.permutation_test(
        columns,
        lambda *ranks, axis: sum(each.sum(axis) ** 2 for each in ranks),
        permutation_type="samples",
        alternative="greater",
        n_resamples=PERMUTATIONS,
        batch=2000,
        random_state=0,
    )
    return float(test.pvalue)


def are_repeats(first: pd.Series, second: pd.Series) -> bool:
    """Whether the seed changes neither, so that several seeds are no more evidence than one."""
    return all(len(each.dropna()) > 1 and each.round(DIGITS).nunique() == 1 for each in (first, second))


def mean_ranks(blocks: pd.DataFrame, *, cost: bool) -> pd.Series:
    """Each column's, where 1 is the best in a row."""
    return blocks.round(DIGITS).rank(axis=1, ascending=cost).mean()


def holm(p_values: ArrayLike, untested: int = 0) -> np.ndarray:
    """Holm's step-down adjustment for a family of these tests and `untested` more. NaNs are no tests, and stay."""
    adjusted = np.array(p_values, float)
    order = np.argsort(adjusted)[: np.isfinite(adjusted).sum()]
    factors = untested + np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(adjusted[order] * factors), 1)
    return adjusted
