"""What labelling tools draw. Pixel (0, 0) spans 0 to 1, and belongs to a shape that covers its centre."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from gpvision.data.labels.core import FARTHEST, MOVING, box_pixels


class Warp(NamedTuple):
    """A 2×3 matrix from the pixels of a picture of shape `source` to those of a frame of shape `target`."""

    matrix: np.ndarray
    source: tuple[int, int]
    target: tuple[int, int]

    def points(self, points: np.ndarray) -> np.ndarray:
        # Files round their fractions, which must not move an edge across a pixel's centre.
        return np.round(points @ self.matrix[:, :2].T + self.matrix[:, 2], 3)


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, points: np.ndarray) -> "Box":
        return cls(*points.min(axis=0), *np.ptp(points, axis=0))

    def corners(self) -> np.ndarray:
        """Clockwise from the top left."""
        unit_square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
        return unit_square * (self.width, self.height) + (self.x, self.y)

    def bounds(self) -> "Box":
        return self

    def encloses(self, shape: "Shape") -> bool:
        (start, end), inner = self.corners()[::2], shape.bounds().corners()
        return bool(((start <= inner) & (inner <= end)).all())

    def turned(self, degrees: float, pivot: np.ndarray | None = None) -> "Box | TurnedBox":
        return TurnedBox([_turned(self.corners(), degrees, pivot)]) if degrees % 360 else self

    def warped(self, warp: Warp) -> "Box":
        return Box.around(warp.points(self.corners()))

    def paint(self, mask: np.ndarray, value: int) -> None:
        mask[box_pixels((self.x, self.y, self.width, self.height))] = value


@dataclass(frozen=True)
class Polygons:
    """One object in one or more parts, each an n×2 array of x and y."""

    parts: Sequence[np.ndarray]

    @classmethod
    def or_box(cls, parts: Sequence[np.ndarray]) -> "Polygons | Box":
        """Converters write boxes as polygons, which must not pass for outlines."""
        corners = np.unique(parts[0], axis=0)
        if len(parts) > 1 or len(corners) != 4:
            return cls(parts)
        if all(len(np.unique(axis)) == 2 for axis in corners.T):
            return Box.around(corners)
        first, second, third, fourth = parts[0][:4]
        slack = np.ptp(corners, axis=0).max() / 1000
        is_parallelogram = np.allclose(first + third, second + fourth, rtol=0, atol=slack)
        return TurnedBox(parts) if is_parallelogram else cls(parts)

    def bounds(self) -> Box:
        return Box.around(np.concatenate(self.parts))

    def warped(self, warp: Warp) -> "Polygons":
        return replace(self, parts=[warp.points(part) for part in self.parts])

    def paint(self, mask: np.ndarray, value: int) -> None:
        # By the even-odd rule. OpenCV's fillPoly adds the boundary, which fattens small objects.
        height, width = mask.shape
        centres = np.arange(height)[:, None] + 0.5
        for start in self.parts:
            end = np.roll(start, -1, axis=0)
            rows, edges = np.nonzero((start[:, 1] <= centres) != (end[:, 1] <= centres))
            (x, y), (dx, dy) = start[edges].T, (end - start)[edges].T
            columns = np.ceil(x + (rows + 0.5 - y) * dx / dy - 0.5).clip(0, width).astype(int)
            crossings = np.zeros((height, width + 1), bool)
            np.logical_xor.at(crossings, (rows, columns), True)
            mask[np.logical_xor.accumulate(crossings, axis=1)[:, :width]] = value


class TurnedBox(Polygons):
    """It is painted as it was drawn, but is no more an outline than an upright box is."""


class Strokes(Polygons):
    """Open lines, 3 pixels wide, which only segmentation reads."""

    def paint(self, mask: np.ndarray, value: int) -> None:
        cv2.polylines(mask, [np.floor(part).astype(np.int32) for part in self.parts], False, value, 2)


@dataclass(frozen=True)
class Runs:
    """A patch of `shape` at (left, top), as run lengths that start with the background."""

    lengths: Sequence[int]
    shape: tuple[int, int]
    left: int = 0
    top: int = 0
    by_columns: bool = False

    def __post_init__(self) -> None:
        height, width = self.shape
        if sum(self.lengths) != height * width or min(self.lengths, default=-1) < 0:
            raise ValueError(f"the run lengths do not add up to {width}×{height} pixels")

    @classmethod
    def of(cls, patch: np.ndarray, left: int = 0, top: int = 0) -> "Runs":
        changes = np.flatnonzero(np.diff(patch.ravel(), prepend=False))
        return cls(np.diff(changes, prepend=0, append=patch.size).tolist(), patch.shape, left, top)

    def bounds(self) -> Box:
        x, y, width, height = cv2.boundingRect(np.ascontiguousarray(self.patch(), np.uint8))
        return Box(x + self.left, y + self.top, width, height)

    def paint(self, mask: np.ndarray, value: int) -> None:
        window = mask[box_pixels((self.left, self.top, *self.shape[::-1]))]
        patch = self.patch()[max(0, -self.top) :, max(0, -self.left) :]
        window[patch[: window.shape[0], : window.shape[1]]] = value

    def warped(self, warp: Warp) -> "Runs":
        pixels = np.zeros(warp.source, np.uint8)
        self.paint(pixels, 1)
        return Runs.of(warp_pixels(pixels, warp.matrix, warp.target) > 0)

    def patch(self) -> np.ndarray:
        pixels = np.repeat(np.arange(len(self.lengths)) % 2 == 1, self.lengths)
        return pixels.reshape(self.shape, order="F" if self.by_columns else "C")


@dataclass(frozen=True)
class MaskFile:
    """All the objects and ignored areas of a picture, read when needed. `classes` are those of its folder."""

    read: Callable[[], np.ndarray]
    classes: Collection[str] = ()
    warp: Warp | None = None

    def bounds(self) -> Box:
        return Box(*cv2.boundingRect((self._pixels() == MOVING).view(np.uint8)))

    def warped(self, warp: Warp) -> "MaskFile":
        return replace(self, warp=warp)

    def paint(self, mask: np.ndarray, value: int) -> None:
        np.maximum(mask, self._pixels(), out=mask)

    def _pixels(self) -> np.ndarray:
        return warp_pixels(self.read(), self.warp.matrix, self.warp.target) if self.warp else self.read()


Shape = Box | Polygons | Runs | MaskFile


def warp_pixels(
    pixels: np.ndarray,
    matrix: np.ndarray,
    shape: tuple[int, int],
    interpolation: int = cv2.INTER_NEAREST,
    border: int = cv2.BORDER_CONSTANT,
) -> np.ndarray:
    """OpenCV's warp, for a matrix in our coordinates, where a pixel's centre is at 0.5 and not at 0."""
    shifted = np.column_stack([matrix[:, :2], matrix @ (0.5, 0.5, 1) - 0.5])
    return cv2.warpAffine(pixels, shifted, shape[::-1], flags=interpolation, borderMode=border)


def _turned(points: np.ndarray, degrees: float, pivot: np.ndarray | None = None) -> np.ndarray:
    """Turn clockwise on the screen, about `pivot` or else the centre."""
    if not np.isfinite(degrees):
        raise ValueError("the rotation must be a finite number")
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    pivot = points.mean(axis=0) if pivot is None else pivot
    return as_points(pivot + (points - pivot) @ np.array([[cos, sin], [-sin, cos]]), least=1)


def box_of(x: float, y: float, width: float, height: float) -> Box:
    """A box from a file's numbers, which are checked."""
    as_points([x, y, width, height], least=2)
    if min(width, height) < 0:
        raise ValueError(f"the box has a negative size, {width:g} by {height:g}")
    return Box(x, y, width, height)


def ellipse(centre: np.ndarray, radii: np.ndarray | float, degrees: float = 0) -> Polygons:
    angles = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    return Polygons([_turned(centre + radii * np.column_stack([np.cos(angles), np.sin(angles)]), degrees)])


def as_points(coordinates: ArrayLike, least: int) -> np.ndarray:
    """An n×2 array from x, y, x, y…, which must hold `least` points or more."""
    values = np.ravel(np.asarray(coordinates, dtype=float))
    if values.size % 2 or values.size < 2 * least or not (np.abs(values) < FARTHEST).all():
        raise ValueError(f"the shape needs {least} or more pairs of finite x and y")
    return values.reshape(-1, 2)
