import pytest

from gpvision.harness import registry

CONFIG = """\
task: guessing
seeds: 2
datasets:
  few: {path: numbers.txt}
methods:
  guess: {noise: {sweep: [1e-3, 2]}}
"""


@pytest.fixture
def config(tmp_path, monkeypatch):
    """A config of the guessing task, with its data beside it."""
    monkeypatch.setitem(registry.installed("tasks"), "guessing", "tests.harness.guessing:Guessing")
    (tmp_path / "numbers.txt").write_text("1 2 6")
    (tmp_path / "guess.yaml").write_text(CONFIG)
    return tmp_path / "guess.yaml"
