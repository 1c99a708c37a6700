"""Test parts, and classes that a script or a notebook defines."""

import subprocess
import sys

import pytest

import gpvision
from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.harness.config.experiment import load_config
from gpvision.harness.paths import DataPath
from tests.harness.guessing import Guess, Guessing, Numbers

# It is run with -c, and so has no file, as in a notebook.
SESSION = """
import numpy as np, gpvision
from gpvision.harness.contracts import Outcome

def offset():
    return {offset}

class Counting(gpvision.Dataset):
    count: int = 5
    def load(self):
        return np.arange(self.count)

class Mean(gpvision.Method):
    scale: float = 1
    def fit(self, values):
        return self.restore(dict(mean=self.taken_from(self).scale * values.mean() + offset()))
    def predict(self, count):
        return self.values["mean"]
    def state(self):
        return self.values
    def restore(self, state):
        self.values = state
        return self

class Averaging(gpvision.Task):
    def run(self, job):
        model = job.new_method().fit(job.data)
        return Outcome(dict(test=dict(mean=model.predict(1))), model)
    def toy(self): ...

config = dict(task=Averaging, seeds=2, datasets=dict(few=dict(kind=Counting, count=3)), methods=dict(m=Mean))
run = gpvision.run(config, "run", jobs={jobs})
print(gpvision.load(run.models()["few/m/1"]).predict(1), run.records["few/m/1"]["key"])
"""


class Parted(Guessing):
    def fit(self, new_method, data, dataset):
        return new_method().fit(data)

    def score(self, model, data, dataset):
        return {"error": abs(model.predict(1)[0] - data.mean())}


class Labelled(Numbers):
    labels: DataPath | None = None


class WithOwnTest(Numbers):
    test: float = 0.5


@pytest.fixture
def parted(config, monkeypatch):
    """Gives a config with that dataset, and forgets what the test registers."""
    tables = {group: dict(registry.installed(group)) for group in ("tasks", "methods", "datasets")}
    monkeypatch.setattr(registry, "installed", tables.get)
    monkeypatch.chdir(config.parent)
    (config.parent / "other.txt").write_text("10 10")
    return lambda **dataset: {
        "task": Parted,
        "datasets": {"few": {"path": "numbers.txt"} | dataset},
        "methods": {"guess": {"noise": 0}},
    }


def test_a_sessions_classes_run_in_processes_and_are_keyed_by_their_definitions(tmp_path):
    def session(offset, jobs):
        command = [sys.executable, "-c", SESSION.format(offset=offset, jobs=jobs)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert not done.returncode, done.stderr
        return done.stdout.split()

    first, again, edited = session(0, 2), session(0, 1), session(1, 1)
    assert first == again
    assert (first[0], edited[0]) == ("1.0", "2.0")


def test_a_test_part_is_scored_and_is_part_of_the_key(parted, tmp_path):
    run = gpvision.run(parted(test="other.txt"), "run")
    assert run.metrics.value.tolist() == [7]
    (tmp_path / "other.txt").write_text("4 4")
    assert gpvision.run("run/config.yaml", "run").metrics.value.tolist() == [1]


@pytest.mark.parametrize(
    ("path", "numbers", "differs"), [("other.txt", "4 4", True), ("copy.txt", "10 10", False)]
)
def test_a_comparison_knows_a_test_part_by_its_content(parted, tmp_path, caplog, path, numbers, differs):
    first = gpvision.run(parted(test="other.txt"), "first")
    (tmp_path / path).write_text(numbers)
    gpvision.compare([first, gpvision.run(parted(test=path), "second")])
    assert ("different settings or data" in caplog.text) == differs


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        ({"test": "numbers.txt"}, "same as the training part"),
        ({"test": {"paht": "other.txt"}}, r"few\.test: unknown key"),
        ({"test": "other.txt", "kind": Labelled, "labels": "numbers.txt"}, "name its labels too"),
    ],
)
def test_a_doubtful_test_part_is_refused(parted, dataset, message):
    with pytest.raises(InputError, match=message):
        load_config(parted(**dataset))


def test_a_test_part_needs_a_task_that_can_fit_and_score(parted):
    with pytest.raises(InputError, match="makes its own split"):
        load_config(parted(test="other.txt") | {"task": "guessing"})


def test_a_datasets_own_field_named_test_stays_its_own(parted):
    entry = load_config(parted(kind=WithOwnTest, test=0.25)).datasets["few"]
    assert (entry.settings.test, entry.test) == (0.25, None)


@pytest.mark.usefixtures("parted")
def test_a_registered_method_is_saved_and_loaded_but_takes_no_installed_name(tmp_path):
    class Wild(Guess): ...

    model = Wild().restore({"value": 3})
    with pytest.raises(InputError, match=r"gpvision\.register"):
        gpvision.save(model, "wild.gpv")
    with pytest.raises(InputError, match="belongs to"):
        gpvision.register(Wild, "guess", task="guessing")
    gpvision.register(Wild, "wild", task="guessing")
    assert type(gpvision.load(gpvision.save(model, "wild.gpv"))) is Wild
