import numpy as np
import pytest
from sklearn.metrics import log_loss

from gpvision.errors import InputError
from gpvision.gp import Language, Program, Team
from gpvision.gp.estimators import GPClassifier, GPRegressor
from gpvision.gp.prune import prune
from gpvision.gp.trial import Trial

LANGUAGE = Language(["add", "sub", "mul", "lt", "if_"], 3, ["a", "b", "c"])
X = np.random.default_rng(0).normal(size=(1000, 3)).astype(np.float32)


def alone(text):
    return Team.alone(Program.parse(text, LANGUAGE))


def test_a_branch_that_no_case_takes_and_a_term_too_small_to_matter_go():
    team = alone("if_(lt(c, 50), add(sub(a, b), mul(mul(c, c), 1e-9)), mul(b, c))")
    assert str(prune(team, X, X[:, 0] > X[:, 1], tolerance=0)) == "sub(a, b)"


def test_the_tolerance_decides_whether_a_rare_case_is_worth_its_branch():
    team = alone("if_(lt(c, 2.5), a, mul(a, -1))")
    assert 0 < (X[:, 2] >= 2.5).mean() < 0.02
    assert prune(team, X, tolerance=0).size > 1
    assert str(prune(team, X, tolerance=0.02)) == "a"


@pytest.mark.parametrize("classes", [2, 3])
def test_a_team_shrinks_within_the_tolerance(classes):
    y = np.digitize(X[:, 0] * X[:, 1] + X[:, 2] ** 3, [0, 1][: classes - 1])
    model = GPClassifier(team_size=3, population=60, generations=15, random_state=0).fit(X[:500], y[:500])
    before, accuracy = model.team_, model.score(X[500:], y[500:])
    model.team_ = prune(before, X[500:], y[500:], tolerance=0.01)
    assert model.team_.size < before.size
    assert model.score(X[500:], y[500:]) >= accuracy - 0.01 - 1e-9
    trial = Trial(model.team_, X, y, "log loss")
    assert trial.loss == pytest.approx(log_loss(y, model.predict_proba(X)), rel=1e-4)


def test_impact_is_the_loss_that_a_nodes_mean_adds():
    trial = Trial(alone("add(a, mul(b, 2))"), X, measure="unexplained variance")
    a, b = X[:, 0].var(), 4 * X[:, 1].var()
    total = (X[:, 0] + 2 * X[:, 1]).var()
    np.testing.assert_allclose(trial.impacts(0), [1, a / total, b / total, b / total, 0], atol=1e-5)


def test_a_clipped_tree_with_wild_outputs_has_the_largest_impact():
    programs = [Program.parse(text, LANGUAGE) for text in ("if_(lt(c, 2.5), a, 1e6)", "mul(b, 0.1)")]
    team = Team(programs, [[-1, 1], [-1, 1]], [[4], [1]], [0])
    # Nearly all cases are positive, so the tree's upper limit would do better than the tree.
    trial = Trial(team, X, X[:, 0] > -1.5, "log loss")
    votes = team.features(X)
    as_constant = trial.case_losses((4 * votes[0].mean() + votes[1])[:, np.newaxis]).mean()
    assert trial.impacts(0)[0] == pytest.approx(as_constant - trial.loss, abs=1e-5)
    balanced = Trial(team, X, X[:, 0] > 0, "log loss")
    assert balanced.impacts(0)[0] > max(0.3, *balanced.impacts(1))


def test_a_program_of_the_front_stands_in_with_its_own_scale():
    y = 100 - 30 * X[:, 0] + 5 * X[:, 1] * X[:, 2]
    team = GPRegressor(population=100, generations=20, random_state=0).fit(X, y).team_
    team = Team.from_state(team.state())
    for rank, program in enumerate(team.evolutions[0].front):
        loss = Trial(team.with_front(0, rank), X, y, "unexplained variance").loss
        assert loss == pytest.approx(program.loss * np.mean((y - y.mean()) ** 2) / y.var(), abs=0.005)


def test_bad_input():
    with pytest.raises(InputError, match="tolerance"):
        prune(alone("a"), X, tolerance=-1)
    with pytest.raises(InputError, match="1000 cases and 2 targets"):
        prune(alone("a"), X, [0, 1])
