"""The baseline: the more a place changes, the more abnormal it is."""

import cv2
import numpy as np

from gpvision.plugins.anomaly.detector import Detector, Mapper
from gpvision.plugins.anomaly.footage import Shape, cell_means
from gpvision.plugins.anomaly.tracks import CELL, tracking_shape


class MotionEnergy(Detector):
    """The mean absolute difference from the frame before, over squares of 3×3 cells."""

    @property
    def working_shape(self) -> Shape:
        return tracking_shape(self.shape_)

    def mapper(self) -> Mapper:
        last: np.ndarray | None = None

        def energy(grey: np.ndarray) -> np.ndarray | None:
            nonlocal last
            previous, last = last, grey
            return (
                None if previous is None else cv2.blur(cell_means(cv2.absdiff(grey, previous), CELL), (3, 3))
            )

        return energy
