"""Labelled frames as a model meets them."""

from dataclasses import dataclass

import cv2
import numpy as np

from gpvision.data.labels import IGNORED, MOVING
from gpvision.data.pictures import resized
from gpvision.vision.planes.runtime import States


def widened(plane: np.ndarray, side: int) -> np.ndarray:
    return cv2.dilate(plane, np.ones((side, side), np.uint8))


@dataclass(frozen=True)
class Truth:
    """Labels at the working size, as shares of each pixel: `objects` is part of `known`."""

    objects: np.ndarray
    known: np.ndarray
    # Rows of x, y, width and height, if the objects are labelled by boxes that `objects` merely fills.
    boxes: np.ndarray | None = None

    @classmethod
    def of(cls, mask: np.ndarray, shape: tuple[int, int], boxes: np.ndarray | None = None) -> "Truth":
        objects = resized((mask == MOVING).astype(np.float32), shape)
        known = resized((mask != IGNORED).astype(np.float32), shape)
        zoom = np.tile(np.divide(shape, mask.shape)[::-1], 2)
        return cls(objects, known, None if boxes is None else boxes * zoom)


@dataclass(frozen=True)
class LabelledFrame:
    """A frame at the working size, the states that it met, and its labels."""

    frame: np.ndarray
    states: States
    truth: Truth
    # How much each of its pixels counts.
    weight: float = 1.0
