import numpy as np
import pytest

from gpvision.plugins.ranking.criteria import Criteria
from gpvision.plugins.ranking.methods import WeightedSum
from gpvision.plugins.ranking.weighting import ranks, weight_limits


def model(weights, costs):
    criteria = {
        f"c{place}": {"weight": weight, "kind": "cost" if cost else "benefit"}
        for place, (weight, cost) in enumerate(zip(weights, costs, strict=True))
    }
    return WeightedSum().fit(Criteria.parse({"criteria": criteria}))


def test_the_classroom_example():
    values = [
        [70, 50, 80, 60],
        [50, 60, 82, 70],
        [85, 55, 80, 75],
        [82, 70, 65, 85],
        [75, 75, 85, 74],
        [62, 50, 75, 80],
    ]
    scores = model([0.35, 0.25, 0.25, 0.15], [False] * 4).predict(np.array(values))
    assert scores.round(4).tolist() == [0.7961, 0.7706, 0.9010, 0.9122, 0.9394, 0.7837]


@pytest.mark.filterwarnings("ignore:Alternatives with indices")
@pytest.mark.parametrize("seed", range(20))
def test_agrees_with_pymcdm(seed):
    pymcdm = pytest.importorskip("pymcdm")
    random = np.random.default_rng(seed)
    values = random.uniform(0.1, 100, random.integers(2, [40, 9]))
    weights, costs = random.dirichlet(np.ones(values.shape[1])), random.random(values.shape[1]) < 0.4
    peer = pymcdm.methods.WSM(pymcdm.normalizations.linear_normalization)
    expected = peer(values, weights, np.where(costs, -1, 1))
    np.testing.assert_allclose(model(weights, costs).predict(values), expected, rtol=1e-12)


def test_ties_share_a_rank_despite_rounding():
    assert ranks(np.array([0.1 + 0.2, 0.9, 0.3, 0.0, 0.3000001])).tolist() == [3, 1, 3, 5, 2]


@pytest.mark.parametrize("seed", range(10))
def test_the_winner_changes_exactly_at_the_limits(seed):
    random = np.random.default_rng(seed)
    rated, weights = random.random((8, 3)), random.dirichlet(np.ones(3))

    def winner(weight):
        return (rated @ np.r_[weight, weights[1:] * (1 - weight) / weights[1:].sum()]).argmax()

    for (limit, rival), outwards in zip(weight_limits(rated, weights, 0), (-1e-7, 1e-7), strict=True):
        assert winner(limit - outwards) == winner(weights[0])
        assert limit in (0, 1) if rival is None else winner(limit + outwards) == rival != winner(weights[0])


def test_a_tie_for_first_place_leaves_no_room_unless_the_rows_are_alike():
    halves = np.array([0.5, 0.5])
    assert weight_limits(np.array([[1, 0.5], [0.5, 1]]), halves, 0) == ((0.5, 1), (0.5, 0))
    assert weight_limits(np.ones((2, 2)), halves, 0) == ((0, None), (1, None))
