import pytest

from gpvision.harness import registry
from gpvision.plugins.anomaly.methods.evolved import EvolvedScore
from gpvision.plugins.anomaly.walkway import Walkway


@pytest.fixture(scope="session")
def normal():
    return [Walkway(seed) for seed in range(12)]


@pytest.fixture(scope="session")
def running():
    """No walker hides this runner for long."""
    return Walkway(58, 100, running=range(31, 71))


@pytest.fixture(scope="session")
def best(normal):
    return EvolvedScore(population=100, generations=8, team_size=4).fit(normal)


@pytest.fixture(scope="session", params=["paper", "gp", "best", "energy"])
def model(request):
    """Each method, fitted quickly."""
    kind, toy = registry.method_class("anomaly", request.param), registry.task("anomaly").toy()
    settings = {key: value for key, value in toy.settings.items() if hasattr(kind, key)}
    return kind(**settings).fit([Walkway(seed, 30) for seed in range(8)])
