"""A team of evolved programs over regions of whole pictures."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from gpvision.gp import TeamSettings
from gpvision.gp.estimators import GPClassifier
from gpvision.gp.evolution.settings import Size
from gpvision.harness.contracts import Method
from gpvision.settings import Natural


class RegionTeam(Method, TeamSettings):
    """A method that fits `classifier_` to cutouts, which the explorer can show too."""

    fixed_corners: bool = True
    generations: Natural = 20
    max_size: Size = 30

    @abstractmethod
    def cutouts(self, pictures: Sequence[np.ndarray], /) -> np.ndarray:
        """What the programs read."""

    def _evolve(self, cutouts: np.ndarray, targets: np.ndarray, names: Sequence[str] | None = None) -> None:
        self.classifier_ = GPClassifier.taken_from(self).fit(cutouts, targets, names=names)

    def state(self) -> dict[str, Any]:
        return self.classifier_.state() | super().state()

    def restore(self, state: dict[str, Any]) -> Self:
        self.classifier_ = GPClassifier.taken_from(self).restore(state)
        return super().restore(state)
