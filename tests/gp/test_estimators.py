import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_friedman1, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from gpvision import GPClassifier, GPRegressor, InputError
from gpvision.gp.ensemble.linear import fit_logistic
from gpvision.gp.export.symbolic import expressions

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
    assert "column_3" in str(model.team_)
    assert "column 3" in {symbol.name for symbol in expressions(model.team_)[0].free_symbols}


def test_one_class_is_refused():
    with pytest.raises(ValueError, match="only one class"):
        GPClassifier().fit(np.eye(3), [1, 1, 1])


def test_our_logistic_fit_agrees_with_scikit_learns():
    rng = np.random.default_rng(0)
    features, weights = rng.normal(3, 2, (3, 900)), rng.random(900)
    truth = features[0] - features[1] + rng.logistic(size=900) > 0
    coefficients, _ = fit_logistic(features, truth, weights, 0, np.zeros(4))
    theirs = LogisticRegression(tol=1e-9).fit(features.T, truth, 1e9 * weights)
    np.testing.assert_allclose(coefficients, [*theirs.intercept_, *theirs.coef_[0]], atol=0.03)


def test_targets_with_a_huge_offset():
    X = np.random.default_rng(0).random((200, 2))
    y = 1e9 + X[:, 0] * X[:, 1]
    model = GPRegressor(**QUICK, random_state=0).fit(X, y)
    assert model.score(X, y) > 0.999
    np.testing.assert_allclose(model.program_(X), y, rtol=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_a_line_goes_on_beyond_the_data_and_its_formula_is_whole(seed):
    X, far = np.random.default_rng(seed).random((100, 1)), np.array([[10.0], [100.0]])
    model = GPRegressor(**QUICK, random_state=seed).fit(X, 3 * X[:, 0] + 2)
    np.testing.assert_allclose(model.predict(far), [32, 302], rtol=1e-4)
    np.testing.assert_array_equal(model.program_(far), model.predict(far))
    (formula,) = expressions(model.team_)
    assert float(formula.subs(*formula.free_symbols, 100)) == pytest.approx(302, rel=1e-4)


def test_only_a_formula_with_a_pole_among_the_data_is_clipped():
    X = np.random.default_rng(0).uniform(-1, 1, (200, 1))
    options = {"seed_trees": ("div(1, Att[0])",), "generations": 0, "random_state": 0}
    across = GPRegressor(**options).fit(X, 1 / X[:, 0] + np.sin(99 * X[:, 0]) / 9)
    assert "clip" in str(across.team_)
    assert across.predict([[1e-9]]) == across.program_([[1e-9]]) < 1e4
    assert GPRegressor(**options).fit(X + 2, 1 / (X[:, 0] + 2)).predict([[1e-3]]) == pytest.approx(1e3, 1e-3)


@pytest.mark.parametrize(("span", "longest"), [(600, 60), (86_400, 600), (3e7, 3600)])
def test_timestamps_that_float32_would_blur_are_refused(span, longest):
    starts, durations = (np.random.default_rng(0).random((300, 2)) * (span, longest)).T
    table = pd.DataFrame({"start": starts, "end": starts + durations})
    for estimator, y in ((GPRegressor, durations), (GPClassifier, durations > longest / 2)):
        with pytest.raises(InputError, match=r"column '(start|end)' needs more than the 7 digits"):
            estimator(**QUICK).fit(table + 1.7e9, y)


def test_a_timestamp_whose_last_digits_do_not_matter_is_taken():
    X = np.random.default_rng(0).random((300, 2)) * (3e7, 1) + (1.7e9, 0)
    assert GPRegressor(**QUICK, random_state=0).fit(X, X[:, 1]).score(X, X[:, 1]) > 0.999


@pytest.mark.parametrize("seed", range(10))
def test_a_rare_class_is_predicted(seed):
    rng = np.random.default_rng(seed)
    y = np.arange(12_000) % 200 == 0
    X = rng.normal(size=(12_000, 3)) + 2 * np.outer(y, [1, 1, 0])
    model = GPClassifier(generations=10, random_state=seed).fit(X[:6000], y[:6000])
    assert balanced_accuracy_score(y[6000:], model.predict(X[6000:])) > 0.8


@pytest.mark.parametrize("seed", range(10))
def test_columns_of_any_scale_are_classified_in_their_own_units(seed):
    X = np.random.default_rng(seed).normal(size=(1200, 3))
    y, table = X[:, 0] + X[:, 1] > 0.3, X * [1e4, 1e-3, 50] + [5e4, 0.02, 1000]
    model = GPClassifier(generations=40, random_state=seed).fit(table[:600], y[:600])
    assert model.score(table[600:], y[600:]) > 0.95
    np.testing.assert_array_equal(model.program_(table), model.decision_function(table))
    sizes = [len(program) for program in model.team_.evolutions[0].front]
    assert sizes == sorted(set(sizes))


def test_a_pole_just_beyond_the_data_is_clipped():
    X = np.random.default_rng(0).uniform(0.002, 1, (200, 1))
    model = GPRegressor(seed_trees=("div(1, Att[0])",), generations=0, tuning_steps=0, random_state=0)
    assert model.fit(X, 1 / X[:, 0] + np.sin(99 * X[:, 0]) / 9).predict([[1e-6]]) < 1000
