import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from gpvision.plugins.prototypes.geometry import search
from gpvision.plugins.prototypes.geometry.sample import Sample
from gpvision.plugins.prototypes.methods import neighbours

RNG = np.random.default_rng(0)
X, Y, QUERIES = RNG.normal(size=(900, 5)) / 2, RNG.integers(3, size=900), RNG.normal(size=(40, 5)) / 2
DISTANCES = cdist(QUERIES, X)
RANKS = DISTANCES.argsort(axis=1).argsort(axis=1)
TO_RIVAL = np.where(Y[:, None] != Y, cdist(X, X), np.inf).min(axis=1)


@pytest.mark.parametrize(
    ("rule", "votes"),
    [
        (neighbours.NearestNeighbour(), RANKS == 0),
        (neighbours.KNeighbours(k=7), RANKS < 7),
        (neighbours.ExponentialNeighbours(q=0.7), 0.7**RANKS),
        (neighbours.Parzen(width=0.3), np.exp(-((DISTANCES / 0.3) ** 2) / 2)),
        (neighbours.VariableParzen(k=6), (1 - (DISTANCES / DISTANCES[RANKS == 6][:, None]) ** 2).clip(0)),
        (neighbours.Potentials(width=0.5), np.exp(-((DISTANCES / (0.5 * TO_RIVAL)) ** 2) / 2)),
    ],
)
def test_each_rule_follows_its_formula(rule, votes):
    totals = votes @ np.eye(3)[Y]
    shares = rule.set_params(standardise=False).fit(X, Y).predict_proba(QUERIES)
    np.testing.assert_allclose(shares, totals / totals.sum(axis=1, keepdims=True), atol=1e-4)


def test_repeated_rows_fill_ranks_as_in_scikit_learn():
    repeats = np.repeat(np.arange(len(X)), 1 + np.arange(len(X)) % 4)
    ours = neighbours.KNeighbours(k=5, standardise=False).fit(X[repeats], Y[repeats])
    theirs = KNeighborsClassifier(5).fit(X[repeats], Y[repeats])
    np.testing.assert_allclose(ours.predict_proba(QUERIES), theirs.predict_proba(QUERIES))


def test_standardising_makes_units_and_offsets_irrelevant():
    units, offsets = np.array([1e-6, 1, 1e6, 3, 1]), np.array([0, 1.7e9, 0, 0, 0])
    plain = neighbours.NearestNeighbour().fit(X, Y).predict(QUERIES)
    scaled = neighbours.NearestNeighbour().fit(X * units + offsets, Y).predict(QUERIES * units + offsets)
    assert list(scaled) == list(plain)


@pytest.mark.parametrize("count", [1, 4, 64, 65, 2000])
def test_search_agrees_with_a_stable_sort_across_blocks(count, monkeypatch):
    monkeypatch.setattr(search, "BLOCK_VALUES", 1)
    points, queries = np.round(X * 3).astype(np.float32), np.round(QUERIES * 3).astype(np.float32)
    exact = cdist(queries, points, "sqeuclidean")
    indices, distances = search.k_nearest(queries, points, count)
    np.testing.assert_array_equal(indices, exact.argsort(axis=1, kind="stable")[:, :count])
    np.testing.assert_array_equal(distances, np.sort(exact, axis=1)[:, :count])


def test_rivals_agree_with_the_full_matrix():
    sample = Sample.of(X, Y, 1.0 + np.arange(len(X)) % 3, standardise=True)
    exact = np.where(sample.codes[:, None] != sample.codes, cdist(sample.points, sample.points), np.inf)
    np.testing.assert_array_equal(sample.rivals[0], exact.argmin(axis=1))
    np.testing.assert_allclose(sample.rivals[1], exact.min(axis=1) ** 2, rtol=1e-5)
