"""Md Tahir et al.: centroid profiles, angles chosen by ANOVA, and a small network."""

from typing import Annotated

import numpy as np
from pydantic import Field

from gpvision.errors import InputError
from gpvision.learn.network import Layer, Network, Trainer, train
from gpvision.plugins.silhouettes.base import ShapeMethod, Shapes
from gpvision.plugins.silhouettes.profiles import Region, anova, in_region, profiles
from gpvision.settings import Count, Fraction, NonNegative
from gpvision.vision.network_method import NetworkMethod


class ProfileNetwork(ShapeMethod, NetworkMethod):
    """The centroid profile at the angles that ANOVA keeps, into log-sigmoid units."""

    learnt = ("kept",)

    step: Annotated[int, Field(ge=1, le=90)] = 10
    """Degrees between the profile's angles; the paper tries 5, 10 and 15."""
    alpha: Fraction | None = 0.05
    """Keep the angles at which the training classes differ at this level; null keeps all."""
    regions: tuple[Region, ...] = ()
    """Keep only angles in these of the paper's regions, R1 to R4."""
    hidden: Annotated[int, Field(ge=1, le=1000)] = 6
    """Hidden units."""
    trainer: Trainer = "levenberg-marquardt"
    epochs: Count = 25
    target_error: NonNegative = 0.001
    weight_decay: NonNegative = 1e-5

    def check(self) -> None:
        if 360 % self.step:
            raise ValueError(f"step must divide 360, as 5, 10 and 15 do; {self.step} does not")

    def _learn(self, shapes: Shapes, human: np.ndarray) -> None:
        rows, rng = profiles(shapes, self.step), np.random.default_rng(self.random_state)
        self.kept_ = np.ones(rows.shape[1], bool)
        if self.alpha is not None:
            self.kept_ &= anova(rows, human)[1] < self.alpha
        if self.regions:
            self.kept_ &= np.any([in_region(self.step, region) for region in self.regions], axis=0)
        if not self.kept_.any():
            raise InputError("no angle is left to tell the classes apart; add shapes, or set alpha to null")
        layers = [Layer(self.hidden, "logsig"), Layer(1, "logsig")]
        self.network_ = Network.random(int(self.kept_.sum()), layers, rng)
        train(self.network_, self._inputs(rows), human, self, seed=rng)

    def predict(self, shapes: Shapes, /) -> np.ndarray:
        return self.network_(self._inputs(profiles(shapes, self.step)))[:, 0]

    def _inputs(self, rows: np.ndarray) -> np.ndarray:
        return 2 * rows[:, self.kept_] - 1
