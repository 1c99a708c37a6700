"""A task that evolves, and that is struck at a chosen generation. Tests install it as an outside package."""

import os
import signal
from pathlib import Path
from typing import ClassVar

import numpy as np
import psutil

from gpvision import GPRegressor
from gpvision.gp.evolution import checkpoints
from gpvision.harness.contracts import Dataset, Method, Outcome, Task, Toy
from gpvision.harness.paths import DataPath
from gpvision.threads import available_threads

checkpoints.SECONDS_BETWEEN, checkpoints.LARGEST_COST = 0, np.inf


def note(line):
    with Path(os.environ["FRAGILE"], "log").open("a") as log:
        print(line, file=log)


class Points(Dataset):
    path: DataPath

    def load(self):
        note("loaded")
        return np.loadtxt(self.path)


class Fit(Method):
    """Three trees of 7 generations. The file `strike-SEED` names a signal and a process for the tenth."""

    always_dies: bool = False

    def fit(self, points):
        self.seen = 0
        note(f"process {os.getpid()} {available_threads()}")
        self.gp = GPRegressor(
            team_size=3, population=40, generations=6, random_state=self.random_state, callback=self.watch
        ).fit(points[:, 1:], points[:, 0])
        return self

    def watch(self, generation):
        self.seen += 1
        note(f"generation {self.random_state}")
        order = Path(os.environ["FRAGILE"], f"strike-{self.random_state}")
        if self.always_dies:
            os.kill(os.getpid(), signal.SIGKILL)
        if self.seen == 10 and order.exists():
            name, whom = order.read_text().split()
            order.unlink()
            victim = psutil.Process(os.getppid() if whom == "parent" else os.getpid())
            victim.send_signal(signal.Signals[name])
            if whom == "parent":
                signal.pause()

    def predict(self, inputs):
        return self.gp.predict(inputs)

    def state(self):
        return self.gp.state()


class Fragile(Task):
    datasets: ClassVar = {"points": f"{__name__}:Points"}
    methods: ClassVar = {"fit": f"{__name__}:Fit"}

    def run(self, job):
        model = job.new_method().fit(job.data)
        return Outcome(
            {"test": {"error": np.abs(model.predict(job.data[:, 1:]) - job.data[:, 0]).mean()}}, model
        )

    def toy(self):
        return Toy((), ())
