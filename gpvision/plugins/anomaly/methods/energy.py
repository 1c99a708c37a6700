"""The baseline: the more a place changes, the more abnormal it is."""

import cv2
import numpy as np

from gpvision.plugins.anomaly.detector import AnomalyDetector, Mapper
from gpvision.plugins.anomaly.features.optical_flow import CELL, tracking_shape
from gpvision.plugins.anomaly.preprocessing.folds import cell_means
from gpvision.plugins.anomaly.preprocessing.sampling import Shape


class MotionEnergy(AnomalyDetector):
    """The mean absolute difference from the frame before, over squares of 3×3 cells."""

    @property
    def working_shape(self) -> Shape:
        return tracking_shape(self.shape_)

    def mapper(self) -> Mapper:
        return _Energy()


class _Energy:
    _previous: np.ndarray | None = None

    def __call__(self, grey: np.ndarray) -> np.ndarray | None:
        previous, self._previous = self._previous, grey
        return None if previous is None else cv2.blur(cell_means(cv2.absdiff(grey, previous), CELL), (3, 3))
