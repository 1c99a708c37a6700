import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_friedman1, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from gpvision import GPClassifier, GPRegressor
from gpvision.gp.linear import fit_logistic

QUICK = {"population": 60, "generations": 8}


@parametrize_with_checks([GPClassifier(**QUICK), GPRegressor(**QUICK, team_size=2)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("fitness", [None, "clipped_mse"])
def test_a_team_learns_a_curved_boundary(fitness):
    X, y = make_moons(1200, noise=0.15, random_state=0)
    team = GPClassifier(team_size=5, generations=15, round_cases=300, fitness=fitness, random_state=0)
    assert team.fit(X[:800], y[:800]).score(X[800:], y[800:]) > 0.96


def test_many_classes_on_a_stack_of_cutouts():
    digits = load_digits(n_class=4)
    X, y = digits.images / 16, np.array(list("abcd"))[digits.target]
    model = GPClassifier(fixed_corners=True, generations=15, random_state=0).fit(X[::2], y[::2])
    assert model.score(X[1::2], y[1::2]) > 0.9


def test_regression_by_a_team_with_named_columns():
    X, y = make_friedman1(900, random_state=0)
    table = pd.DataFrame(X, columns=[f"column {k}" for k in range(10)])
    model = GPRegressor(team_size=4, generations=25, random_state=0).fit(table[:600], y[:600])
    assert model.score(table[600:], y[600:]) > 0.85
    assert '"column 3"' in str(model.team_)


def test_one_class_is_refused():
    with pytest.raises(ValueError, match="only one class"):
        GPClassifier().fit(np.eye(3), [1, 1, 1])


def test_our_logistic_fit_agrees_with_scikit_learns():
    rng = np.random.default_rng(0)
    features, weights = rng.normal(3, 2, (3, 900)), rng.random(900)
    truth = features[0] - features[1] + rng.logistic(size=900) > 0
    coefficients, _ = fit_logistic(features, truth, weights, 0, np.zeros(4))
    theirs = LogisticRegression(C=1e9, tol=1e-9).fit(features.T, truth, weights)
    np.testing.assert_allclose(coefficients, [*theirs.intercept_, *theirs.coef_[0]], atol=0.03)


def test_targets_with_a_huge_offset():
    X = np.random.default_rng(0).random((200, 2))
    y = 1e9 + X[:, 0] * X[:, 1]
    assert GPRegressor(**QUICK, random_state=0).fit(X, y).score(X, y) > 0.999
