"""What a detector found in one frame or picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from gpvision.data.frames import Frame
from gpvision.vision.blobs import Blob
from gpvision.vision.nearest import nearest


@dataclass(eq=False, repr=False)
class Detections:
    """The objects in a frame. `xyxy`, `confidence`, `mask` and `tracker_id` are as in the supervision library.

    Parameters
    ----------
    frame : Frame
        The frame, with its `number`, `time` and `pixels`.
    flagged : array, optional
        255 where something was found and 0 elsewhere, at the detector's own resolution. None for boxes alone.
    blobs : sequence of Blob
        The objects, each with its box, area and score.
    labels : sequence of str, optional
        Each object's class.
    tracker_id : array of int, optional
        The number that each object keeps from frame to frame, or -1 for one that is not followed.
    score : float
        How abnormal the whole frame is, for detectors that say so.
    heat : array, optional
        A coarse map of where that score comes from, whose highest value is `score`.
    fault : str, optional
        Why the frame has no usable picture, such as "dark". Nothing is found in such a frame.
    velocity : array, optional
        For each object, the pixels a second by which it moves to the right and down.
    """

    frame: Frame
    flagged: np.ndarray | None = None
    blobs: Sequence[Blob] = ()
    labels: Sequence[str] | None = None
    tracker_id: np.ndarray | None = None
    score: float = 0.0
    heat: np.ndarray | None = None
    fault: str | None = None
    velocity: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.blobs)

    def __repr__(self) -> str:
        return f"Detections(frame={self.frame.number}, xyxy={self.xyxy.tolist()})"

    @property
    def xyxy(self) -> np.ndarray:
        """One row of left, top, right and bottom for each object, which is `pixels[top:bottom, left:right]`."""
        boxes = np.array([blob.box for blob in self.blobs], int).reshape(-1, 4)
        return np.hstack((boxes[:, :2], boxes[:, :2] + boxes[:, 2:]))

    @property
    def confidence(self) -> np.ndarray:
        """Each object's score. For moving objects it runs from 0 to 1."""
        return np.array([blob.score for blob in self.blobs], float)

    @property
    def speed(self) -> np.ndarray | None:
        """Each object's, in pixels a second."""
        return None if self.velocity is None else np.hypot(*self.velocity.T)

    @property
    def direction(self) -> np.ndarray | None:
        """Where each object is heading, in degrees clockwise from up."""
        return None if self.velocity is None else np.degrees(np.arctan2(*(self.velocity * (1, -1)).T)) % 360

    @cached_property
    def foreground(self) -> np.ndarray:
        """One 0/255 mask of all that was flagged, at the frame's size."""
        return self._at_frame_size(self.flagged)

    @cached_property
    def mask(self) -> np.ndarray | None:
        """One boolean mask of the frame's size for each object, or None if the detector gives only boxes."""
        if self.flagged is None:
            return None
        masks = np.zeros((len(self), *self.foreground.shape), bool)
        for mask, blob in zip(masks, self.blobs, strict=True):
            whole = np.zeros_like(mask)
            for region in blob.regions():
                whole[region.slices] |= region.pixels_in(self.foreground)
            mask[blob.slices] = whole[blob.slices]
        return masks

    def full_heat(self) -> np.ndarray:
        """`heat` at the frame's size."""
        return self._at_frame_size(self.heat)

    def _at_frame_size(self, plane: np.ndarray | None) -> np.ndarray:
        shape = self.frame.shape
        if plane is None:
            return np.zeros(shape, np.uint8)
        if plane.dtype == np.uint8:
            return nearest(np.ascontiguousarray(plane), *shape)
        return cv2.resize(plane, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
