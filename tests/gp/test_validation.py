import numpy as np

from gpvision.gp import Cases, Evolution, Language, Program, Team
from gpvision.gp.ensemble.validation import validated


def test_a_tree_keeps_only_the_weight_that_held_out_cases_bear_out():
    rng, names = np.random.default_rng(0), ["score", "real", "overrated", "false"]
    table, held = rng.normal(size=(40_000, 4)).astype(np.float32), np.arange(40_000) % 2 == 0
    odds = table @ [1, 1, 0.5, -0.5]
    truth = rng.random(len(table)) < 1 / (1 + np.exp(-odds))
    programs, limits = [Program.parse(name, Language((), 4, names), 0.0) for name in names], [(-9, 9)] * 4
    evolutions = [Evolution.of_given(*each) for each in zip(programs, limits, strict=True)]
    team = Team(programs, limits, [[1], [0.8], [1.5], [1]], [0.7], evolutions)
    team = validated(team, Cases.of(table), truth, np.ones(len(table)), held)
    assert list(map(str, team.programs)) == names[:3] == [str(each.best) for each in team.evolutions]
    np.testing.assert_allclose([*team.weights[:, 0], *team.bias], [1, 0.8, 0.45, 0], atol=0.06)
