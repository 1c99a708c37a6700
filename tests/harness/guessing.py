"""A tiny task, registered by the tests in the way that an outside package would be."""

from typing import ClassVar

import numpy as np

from gpvision.errors import InputError
from gpvision.harness.contracts import Dataset, Method, Outcome, Task, Toy
from gpvision.harness.paths import DataPath


class Numbers(Dataset):
    path: DataPath

    def load(self):
        return np.loadtxt(self.path)


class Guess(Method):
    """The mean, and a little noise."""

    noise: float = 0.1
    """How much."""
    fails: str = ""
    note: str = ""

    def fit(self, values):
        if self.fails:
            raise {"user": InputError, "bug": KeyError, "exit": SystemExit}[self.fails]("it failed")
        return self.restore(
            {"value": values.mean() + self.noise * np.random.default_rng(self.random_state).normal()}
        )

    def predict(self, count):
        return np.full(count, self.values["value"])

    def state(self):
        return self.values

    def restore(self, state):
        self.values = state
        return self


class Guessing(Task):
    datasets: ClassVar = {"numbers": f"{__name__}:Numbers"}
    methods: ClassVar = {"guess": f"{__name__}:Guess"}

    def run(self, job):
        model = job.new_method().fit(job.data)
        return Outcome({"test": {"error": abs(model.predict(1)[0] - job.data.mean())}}, model)

    def toy(self):
        return Toy((np.arange(3.0),), 2)
