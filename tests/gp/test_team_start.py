"""A team that begins with given trees."""

import numpy as np

from gpvision.gp import Language, Program, Team, TeamSettings, evolve_team


def test_a_given_tree_is_kept_and_weighted_anew_beside_the_evolved_one():
    cases = np.random.default_rng(0).normal(size=(500, 4)).astype(np.float32)
    given = "mul(a, mul(b, mul(c, c)))"
    start = Team.alone(Program.parse(given, Language(["mul"], 3, ["c", "b", "a"])))
    targets = 3 * cases[:, 0] * cases[:, 1] * cases[:, 2] ** 2 + 5 * cases[:, 3]
    settings = TeamSettings(population=30, generations=3, max_size=1, initial_depth=(0, 0))
    team = Team.from_state(
        evolve_team(cases, targets, settings, names=[*"abcd"], seed=0, start=start).state()
    )
    assert list(map(str, team.programs)) == [given, "d"]
    np.testing.assert_allclose(team.weights[:, 0], [3, 5], rtol=1e-4)
