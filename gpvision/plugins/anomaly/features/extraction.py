"""What an evolved score measures in a frame, before anything is compared with what is usual."""

from typing import NamedTuple

import cv2
import numpy as np

from gpvision.plugins.anomaly.features.histograms import Usual
from gpvision.plugins.anomaly.features.optical_flow import CELL, Motion, PointTracker
from gpvision.plugins.anomaly.sparse_coding.dictionary import Dictionary


class Observation(NamedTuple):
    motion: Motion
    # Each moving cell's reconstruction error over the tolerance, if there is a dictionary.
    errors: np.ndarray | None

    def features(self, usual: Usual) -> np.ndarray:
        """One row a feature and one column a moving cell."""
        features = usual.features(self.motion)
        return features if self.errors is None else np.vstack((features, self.errors))


class FeatureExtractor:
    """Call it with each grey frame of one run."""

    def __init__(self, dictionary: Dictionary | None) -> None:
        self._tracker = PointTracker()
        self._errors = (dictionary.mapper(), dictionary.settings.tolerance) if dictionary else None

    def __call__(self, grey: np.ndarray) -> Observation:
        motion = self._tracker(grey)
        if self._errors is None:
            return Observation(motion, None)
        (error_map, tolerance), grid = self._errors, (grey.shape[0] // CELL, grey.shape[1] // CELL)
        errors = error_map(grey)
        errors = np.zeros(grid, np.float32) if errors is None else cv2.resize(errors, grid[::-1])
        return Observation(motion, errors.flat[motion.cells] / tolerance)
