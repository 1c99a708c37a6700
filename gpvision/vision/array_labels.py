"""Labels that are given in Python: for each frame a mask, boxes or None."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from gpvision.data.frames import Clip
from gpvision.data.labels import IGNORED, MOVING, STATIC, Labels, read_labels
from gpvision.data.labels.core import box_pixels
from gpvision.data.pictures import read_picture
from gpvision.errors import InputError

# What `as_labels` takes.
LabelsLike = str | PathLike[str] | Labels | Iterable[Any]


def as_labels(masks: LabelsLike, clip: Clip, classes: tuple[str, ...] = ()) -> Labels:
    """From a path in any format that `read_labels` knows, or from one entry for each of the clip's frames."""
    if isinstance(masks, Labels):
        return masks
    if isinstance(masks, str | PathLike):
        return read_labels(Path(masks), clip, classes or None)
    entries, numbers = list(masks), clip.numbers()
    if len(entries) != len(numbers):
        raise InputError(
            f"there are {len(numbers)} frames and {len(entries)} masks; "
            "give one for each frame, and None for a frame without labels"
        )
    labels = _ArrayLabels(clip.shape)
    for index, (number, entry) in enumerate(zip(numbers, entries, strict=True)):
        if entry is not None:
            labels.add(number, _as_array(entry), f"masks[{index}]")
    if not labels.numbers:
        raise InputError("all masks are None; label a few frames that show an object")
    return labels


def _as_array(entry: Any) -> np.ndarray:
    if isinstance(entry, str | PathLike):
        return read_picture(Path(entry))
    try:
        return np.asarray(entry)
    except ValueError:  # Its rows differ in length.
        return np.empty(len(entry), object)


class _ArrayLabels(Labels):
    def __init__(self, shape: tuple[int, int]) -> None:
        super().__init__([], outlined=True)
        self._shape = shape
        self._masks: dict[int, np.ndarray] = {}
        self._given_boxes: dict[int, np.ndarray] = {}

    def add(self, number: int, entry: np.ndarray, place: str) -> None:
        numeric = entry.dtype.kind in "buif"
        if numeric and entry.shape in (self._shape, (*self._shape, 1), (*self._shape, 3)):
            self._masks[number] = _checked_mask(np.atleast_3d(entry).max(axis=2), place)
        elif numeric and (not entry.size or (entry.ndim <= 2 and entry.shape[-1:] == (4,))):
            self._given_boxes[number] = _checked_boxes(entry.reshape(-1, 2, 2), self._shape, place)
            self.outlined &= not entry.size
        else:
            raise InputError(
                f"{place}: is {entry.dtype} of shape {entry.shape}; give a mask of the frame's shape "
                f"{self._shape}, rows of left, top, right and bottom, or None"
            )
        self.numbers = [*self.numbers, number]

    def _mask(self, number: int) -> np.ndarray:
        if number in self._masks:
            return self._masks[number].copy()
        mask = np.full(self._shape, STATIC, np.uint8)
        for box in self._given_boxes[number]:
            mask[box_pixels(box)] = MOVING
        return mask

    def _boxes(self, number: int) -> np.ndarray:
        return super()._boxes(number) if number in self._masks else self._given_boxes[number]


def _checked_mask(mask: np.ndarray, place: str) -> np.ndarray:
    """Other values may be shadows, soft edges or objects' numbers, and a guess would teach the wrong thing."""
    moving, ignored = (mask == 1) | (mask == MOVING), mask == IGNORED
    if (others := mask[~(moving | ignored) & (mask != STATIC)]).size:
        raise InputError(
            f"{place}: holds the value {others[0]}; give True, 1 or 255 for objects, 0 for the rest and "
            f"{IGNORED} for pixels to ignore, for example as `mask > 0`"
        )
    return moving * np.uint8(MOVING) + ignored * np.uint8(IGNORED)


def _checked_boxes(corners: np.ndarray, shape: tuple[int, int], place: str) -> np.ndarray:
    """Rows of x, y, width and height, within the frame."""
    first, last = corners.astype(float).clip(0, shape[::-1]).transpose(1, 0, 2)
    if not (last - first >= 1).all():
        raise InputError(
            f"{place}: a box covers no whole pixel of the {shape[1]}×{shape[0]} frame; "
            "give left, top, right and bottom in pixels"
        )
    return np.hstack((first, last - first))
