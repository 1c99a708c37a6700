import pytest

from gpvision.plugins.anomaly.evolved import EvolvedScore
from gpvision.plugins.anomaly.walkway import Walkway


@pytest.fixture(scope="session")
def normal():
    return [Walkway(seed) for seed in range(12)]


@pytest.fixture(scope="session")
def running():
    return Walkway(50, 100, running=range(31, 71))


@pytest.fixture(scope="session")
def best(normal):
    return EvolvedScore(population=100, generations=8, team_size=4).fit(normal)
