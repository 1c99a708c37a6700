"""The usual classifier for a few pictures, as a peer."""

import cv2
import numpy as np
from scipy.special import softmax

from gpvision.data.pictures import resized
from gpvision.vision.pictures.canvas import Pictures
from gpvision.vision.pictures.classifier import PictureMethod

_SIDE, _CELL, _DIRECTIONS = 64, 8, 9


class HogSvm(PictureMethod):
    """A linear support vector machine on histograms of oriented gradients of 64×64 grey pixels."""

    learnt = ("weights", "bias")

    def _learn(self, pictures: Pictures, codes: np.ndarray) -> None:
        from sklearn.svm import LinearSVC

        machine = LinearSVC(random_state=self.random_state).fit(list(map(_hog, pictures)), codes)
        # Of two classes, scikit-learn scores only the second.
        signs = np.array([-0.5, 0.5]) if len(self.classes_) == 2 else 1
        self.weights_, self.bias_ = machine.coef_.T * signs, machine.intercept_ * signs

    def _probabilities(self, pictures: Pictures) -> np.ndarray:
        """They rank the classes, but are not calibrated."""
        return softmax(np.array(list(map(_hog, pictures))) @ self.weights_ + self.bias_, axis=1)


def _hog(picture: np.ndarray) -> np.ndarray:
    """As scikit-image's `hog` with blocks of 2×2 cells: each pixel votes once, and blocks are scaled by L2-Hys."""
    grey = resized(
        cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) if picture.ndim == 3 else picture, (_SIDE, _SIDE)
    )
    across, down = (cv2.Sobel(grey, cv2.CV_64F, dx, 1 - dx, ksize=1) for dx in (1, 0))
    directions = (np.degrees(np.arctan2(down, across)) % 180 // (180 / _DIRECTIONS)).astype(int)
    side, cell_of = _SIDE // _CELL, np.arange(_SIDE) // _CELL
    bins = (cell_of[:, None] * side + cell_of) * _DIRECTIONS + directions
    cells = np.bincount(bins.ravel(), np.hypot(across, down).ravel(), side * side * _DIRECTIONS)
    blocks = np.lib.stride_tricks.sliding_window_view(cells.reshape(side, side, -1), (2, 2), axis=(0, 1))
    return _unit(_unit(blocks.reshape((side - 1) ** 2, -1)).clip(max=0.2)).ravel()


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.sqrt(np.square(rows).sum(axis=1, keepdims=True) + 1e-10)
