"""Teams without the trees that earn nothing, and their fronts."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from gpvision import GPClassifier
from gpvision.gp import Team, TeamSettings, evolve_team
from gpvision.gp.trial import Trial

X = np.random.default_rng(0).uniform(-1, 1, (6000, 4))
NOISE = np.random.default_rng(1).logistic(size=len(X))
QUICK = {"team_size": 8, "population": 60, "generations": 10, "max_size": 15, "fitness": "clipped_mse"}


@pytest.mark.parametrize("seed", range(10))
def test_trees_that_earn_nothing_are_dropped(seed):
    truth = 4 * X[:, 0] + NOISE > 0
    team = evolve_team(X[:3000], truth[:3000], TeamSettings(**QUICK, team_parsimony=1e-3), seed=seed)
    assert team.size < 30
    assert len(team.evolutions) == len(team.programs)
    assert [each.best for each in team.evolutions] == team.programs
    assert np.mean((team(X[3000:])[:, 0] > 0) == (X[3000:, 0] > 0)) > 0.96


@pytest.mark.parametrize("classify", [False, True])
def test_a_saved_front_states_each_teams_loss(classify):
    scores = 6 * X[:, 0] * X[:, 1] + 3 * X[:, 2] ** 2 - 2 * X[:, 3] + NOISE
    targets, measure = (scores > 0, "log loss") if classify else (scores, "unexplained variance")
    team = Team.from_state(evolve_team(X, targets, TeamSettings(**QUICK), seed=0).state())
    teams, excesses = zip(*team.front(), strict=True)
    sizes, losses = (
        [each.size for each in teams],
        np.array([Trial(each, X, targets, measure).loss for each in teams]),
    )
    assert len(sizes) > 5
    assert sizes == sorted(set(sizes))
    constant = -np.log([1 - targets.mean(), targets.mean()])[targets * 1].mean() if classify else 1
    np.testing.assert_allclose(excesses, (losses - losses[-1]) / constant, atol=0.03)
    limited = evolve_team(X, targets, TeamSettings(**QUICK, max_nodes=20), seed=0)
    assert limited.size <= 20
    assert Trial(limited, X, targets, measure).loss < losses[-1] + 0.1


def test_many_classes_keep_to_max_nodes_in_unscaled_columns():
    table, labels = make_blobs(600, centers=4, center_box=(0, 5000), cluster_std=150, random_state=1)
    model = GPClassifier(**QUICK, max_nodes=40, random_state=0).fit(table, labels)
    assert model.team_.size <= 40
    assert model.score(table, labels) > 0.9
    for team, _ in model.team_.front()[-2:]:
        assert np.mean(team(table).argmax(axis=1) == labels) > 0.85
