import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_moons
from sklearn.neighbors import KNeighborsClassifier

from gpvision import GPClassifier
from gpvision.plugins.prototypes.geometry.kernels import vote_gradient
from gpvision.plugins.prototypes.methods.evolved import Evolved
from gpvision.plugins.prototypes.methods.gmdh import Gmdh, Layer
from gpvision.plugins.prototypes.methods.neighbours import NearestNeighbour
from gpvision.plugins.prototypes.methods.refined import RefinedPrototypes
from gpvision.plugins.prototypes.methods.stolp import FrisStolp, Stolp
from gpvision.plugins.prototypes.reducer import RandomSubset
from gpvision.plugins.prototypes.w_objects import WObjects

X, Y = make_moons(800, noise=0.25, random_state=0)
UNSEEN = make_moons(2000, noise=0.25, random_state=1)
REDUCERS = [WObjects, Stolp, FrisStolp, RefinedPrototypes, RandomSubset]


def plain_w_objects(points, labels):
    distances = cdist(points, points)
    to_others = np.where(labels[:, None] != labels, distances, np.inf)
    left, found = np.ones(len(points), bool), []
    while left.any():
        start = np.where(left, to_others.min(axis=1), -1).argmax()
        rival = to_others[start].argmin()
        near = (distances[start] < distances[rival]) & (distances[start] < distances[start, rival])
        group = left & near & (labels == labels[start])
        found.append((*points[group].mean(axis=0), labels[start], group.sum()))
        left &= ~group
    return sorted(found)


@pytest.mark.parametrize(("columns", "classes"), [(2, 2), (7, 4)])
def test_w_objects_follow_the_published_rule(columns, classes):
    points = np.random.default_rng(1).normal(size=(1000, columns))
    labels = np.floor(points[:, 0] + points[:, 1] ** 2).astype(int) % classes
    reducer = WObjects(standardise=False)
    found = np.column_stack((*reducer.fit_resample(points, labels), reducer.weights_))
    np.testing.assert_allclose(sorted(map(tuple, found)), plain_w_objects(points, labels), atol=1e-9)


def test_w_objects_hold_no_square_matrix():
    points, labels = make_moons(20_000, noise=0.1, random_state=0)
    WObjects().fit(X, Y).predict(X)
    tracemalloc.start()
    WObjects().fit(points, labels).predict(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000**2 / 20


def test_a_heavy_w_object_pulls_from_farther_away():
    points, labels = [[0.0]] * 9 + [[4.0]], [0] * 9 + [1]
    assert list(WObjects(weight_power=0).fit(points, labels).predict([[1.9], [2.1]])) == [0, 1]
    assert list(WObjects(weight_power=0.5).fit(points, labels).predict([[2.9], [3.1]])) == [0, 1]


@pytest.mark.parametrize("kind", REDUCERS)
def test_reducers_shrink_the_sample_and_keep_its_weight(kind):
    reducer = kind()
    points, labels = reducer.fit_resample(X, Y)
    assert len(points) == len(labels) == len(reducer.weights_) == reducer.kept_ < len(X) / 3
    np.testing.assert_allclose(np.bincount(labels, reducer.weights_), np.bincount(Y))


@pytest.mark.parametrize("kind", REDUCERS)
def test_reducers_fit_in_imbalanced_learns_pipeline(kind):
    # imbalanced-learn imports private parts of scikit-learn, and so fails beside one that is newer than itself.
    imblearn = pytest.importorskip("imblearn.pipeline", exc_type=ImportError)
    assert imblearn.make_pipeline(kind(), KNeighborsClassifier(1)).fit(X, Y).score(*UNSEEN) > 0.85


@pytest.mark.parametrize("kind", [Stolp, FrisStolp, RandomSubset])
def test_selectors_return_training_rows_exactly_and_in_their_form(kind):
    table, labels = pd.DataFrame(X, columns=["a", "b"]), pd.Series(Y, name="moon").astype(str)
    kept, kept_labels = kind().fit_resample(table, labels)
    assert len(kept.join(kept_labels).merge(table.join(labels))) == len(kept)


@pytest.mark.parametrize("reducer", [Stolp(max_risk=1e9), Stolp(max_risk=1e9, start="highest"), FrisStolp()])
def test_without_outliers_dropped_every_training_row_is_classified(reducer):
    assert reducer.fit(X, Y).score(X, Y) == 1


def test_stolp_drops_an_outlier_and_stops_at_the_allowed_errors():
    points, labels = np.array([[0, 1, 2, 3, 1.4, 10, 11, 12]]).T, [0, 0, 0, 0, 1, 1, 1, 1]
    assert 1.4 not in Stolp().fit_resample(points, labels)[0]
    lenient = Stolp(max_risk=1e9, errors=0.1).fit(X, Y)
    assert 0.9 <= lenient.score(X, Y) < 1


def test_fris_stolp_defends_from_the_middle_and_tolerates_from_afar():
    points, labels = np.array([[0, 1, 2, 3, 4, 20, 21, 22, 23, 24.0]]).T, [0] * 5 + [1] * 5
    assert sorted(FrisStolp(alpha=1).fit_resample(points, labels)[0].ravel()) == [2, 22]
    assert sorted(FrisStolp(alpha=0).fit_resample(points, labels)[0].ravel()) == [0, 24]


def test_the_gradient_is_that_of_the_soft_rule():
    rng = np.random.default_rng(0)
    points, places, weights = rng.normal(size=(30, 3)), rng.normal(size=(5, 3)), rng.random(30)
    voters, agrees = np.tile(np.arange(5), (30, 1)), rng.random((30, 5)) < 0.5

    def objective(flat):
        votes = cdist(points, flat.reshape(5, 3), "sqeuclidean") ** -2
        return weights @ np.log(0.3 + (votes * agrees).sum(axis=1) / votes.sum(axis=1))

    gradient = vote_gradient(points, weights, places, voters, agrees, 2, 0.3)
    np.testing.assert_allclose(gradient.ravel(), approx_fprime(places.ravel(), objective), atol=1e-5)


def test_refinement_keeps_its_budget_and_beats_the_whole_sample_on_noisy_data():
    best = RefinedPrototypes(keep=0.02).fit(X, Y)
    assert best.kept_ <= 16
    assert best.score(*UNSEEN) > RefinedPrototypes(keep=0.02, steps=0).fit(X, Y).score(*UNSEEN)
    assert best.score(*UNSEEN) > NearestNeighbour().fit(X, Y).score(*UNSEEN)
    assert RefinedPrototypes(most=5).fit(X, Y).kept_ <= 5


def test_a_gmdh_layer_is_each_pairs_weighted_least_squares():
    rng = np.random.default_rng(0)
    inputs, targets, weights = rng.normal(size=(3, 1100)), rng.random(1100), rng.random(1100)
    layer = Layer.fitted(inputs, np.array([[0, 2], [1, 2]]), targets, weights)
    for (a, b), error, found in zip(
        inputs[layer.pairs], layer.errors(inputs, targets, weights), layer.coefficients, strict=True
    ):
        terms = np.array([a**0, a, b, a * b, a**2, b**2]) * weights**0.5
        coefficients, residual, *_ = np.linalg.lstsq(terms.T, targets * weights**0.5)
        np.testing.assert_allclose([*found, error], [*coefficients, *residual], atol=1e-6)


def test_gmdh_grows_layers_for_what_one_pair_cannot_tell():
    points = np.random.default_rng(0).normal(size=(1500, 4))
    labels = points[:, 0] * points[:, 1] + points[:, 2] - points[:, 3] > 0
    shallow, deep = (Gmdh(cases="all", layers=layers).fit(points[:700], labels[:700]) for layers in (1, 8))
    assert shallow.score(points[700:], labels[700:]) < 0.87 < 0.92 < deep.score(points[700:], labels[700:])


def test_an_evolution_can_use_w_objects_or_as_many_random_rows():
    quick = {"population": 50, "generations": 5, "team_size": 4, "threads": 1}
    rows = make_moons(2400, noise=0.25, random_state=0)
    models = [Evolved(cases=cases, **quick).fit(*rows) for cases in ("all", "w-objects", "random")]
    assert [model.kept_ for model in models] == [2400, *[WObjects().fit(*rows).kept_] * 2]
    assert min(model.score(*UNSEEN) for model in models) > 0.83


def test_well_separated_classes_leave_enough_cases():
    points, labels = make_blobs(900, 6, centers=4, cluster_std=1.5, random_state=2)
    assert WObjects().fit(points[:300], labels[:300]).kept_ < 20
    assert Gmdh().fit(points[:300], labels[:300]).score(points[300:], labels[300:]) > 0.98


def test_cutouts_are_reduced_to_cutouts_for_any_evolution():
    cutouts = np.random.default_rng(0).normal(size=(200, 4, 4)) + Y[:200, None, None]
    reducer = WObjects()
    cases, labels = reducer.fit_resample(cutouts, Y[:200])
    assert cases.shape == (reducer.kept_, 4, 4)
    program = GPClassifier(population=50, generations=5, fixed_corners=True, threads=1, random_state=0)
    assert program.fit(cases, labels, sample_weight=reducer.weights_).score(cutouts, Y[:200]) > 0.75
