"""The trivial classifier."""

from typing import Any, Self

import numpy as np

from gpvision.vision.pictures.canvas import Pictures
from gpvision.vision.pictures.classifier import PictureMethod


class Majority(PictureMethod):
    """Always the commonest class."""

    def _learn(self, pictures: Pictures, codes: np.ndarray) -> None:
        self.shares_ = np.bincount(codes) / len(codes)

    def _probabilities(self, pictures: Pictures) -> np.ndarray:
        return np.tile(self.shares_, (len(pictures), 1))

    def state(self) -> dict[str, Any]:
        return super().state() | {"shares": self.shares_}

    def restore(self, state: dict[str, Any]) -> Self:
        self.shares_ = state["shares"]
        return super().restore(state)
