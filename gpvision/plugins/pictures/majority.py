"""The trivial classifier."""

import numpy as np

from gpvision.vision.pictures.canvas import Pictures
from gpvision.vision.pictures.classifier import PictureMethod


class Majority(PictureMethod):
    """Always the commonest class."""

    learnt = ("shares",)

    def _learn(self, pictures: Pictures, codes: np.ndarray) -> None:
        self.shares_ = np.bincount(codes) / len(codes)

    def _probabilities(self, pictures: Pictures) -> np.ndarray:
        return np.tile(self.shares_, (len(pictures), 1))
