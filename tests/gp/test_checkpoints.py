import numpy as np
import pytest

from gpvision import GPClassifier
from gpvision.gp.evolution import checkpoints

X = np.random.default_rng(0).normal(size=(150, 4))
Y = (X[:, 0] * X[:, 1] > 0).astype(int) + (X[:, 2] > 1)


def fitted(folder, fails_at=None, **settings):
    """All that a team of six trees learnt, and the number of generations that it scored."""
    seen = []

    def watch(generation):
        seen.append(generation.number)
        if len(seen) == fails_at:
            raise KeyboardInterrupt

    model = GPClassifier(
        team_size=2, population=30, generations=4, random_state=1, callback=watch, **settings
    )
    with checkpoints.checkpointing(folder):
        model.fit(X, Y)
    return model.team_.state(), len(seen)


@pytest.fixture
def always_due(monkeypatch):
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", 0)
    monkeypatch.setattr(checkpoints, "LARGEST_COST", np.inf)


@pytest.mark.parametrize("settings", [{}, {"selection": "lexicase", "round_cases": 60}])
@pytest.mark.parametrize("fails_at", [1, 2, 5, 6, 18, 30])
def test_any_interruption_ends_in_the_same_team(tmp_path, always_due, fails_at, settings):
    expected, total = fitted(None, **settings)
    with pytest.raises(KeyboardInterrupt):
        fitted(tmp_path, fails_at, **settings)
    resumed, scored = fitted(tmp_path, **settings)
    np.testing.assert_equal(resumed, expected)
    assert scored == total - fails_at + 1


def test_a_damaged_checkpoint_costs_only_its_evolution(tmp_path, always_due):
    expected, _ = fitted(tmp_path)
    damaged = next(tmp_path.glob("3-*"))
    damaged.write_bytes(damaged.read_bytes()[:100])
    np.testing.assert_equal(fitted(tmp_path), (expected, 5))


def test_a_checkpoint_that_lost_an_array_is_not_trusted(tmp_path, always_due):
    expected, _ = fitted(tmp_path)
    damaged = next(tmp_path.glob("3-*"))
    with np.load(damaged) as saved:
        kept = {name: array for name, array in saved.items() if name != "rng"}
    np.savez(damaged, **kept)
    np.testing.assert_equal(fitted(tmp_path), (expected, 5))


def test_nothing_is_written_before_it_is_due(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", np.inf)
    fitted(tmp_path)
    assert not any(tmp_path.iterdir())
