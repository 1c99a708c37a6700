"""What cameras and motion detectors do to a silhouette, done at random to train on."""

import cv2
import numpy as np
from numpy.random import Generator

from gpvision.plugins.silhouettes.shapes import LONGEST_SIDE, cropped, main_object, shrunk

_MARGIN = 12
_SMALLEST_SIDE = 17
# Wear that leaves less than this share of a shape would leave nothing to recognise.
_LEAST_LEFT = 0.45


def worn(shape: np.ndarray, rng: Generator) -> np.ndarray:
    if max(shape.shape) < _SMALLEST_SIDE:
        return shape
    cover = _leaning(shape, rng)
    area = cover.sum()
    if rng.random() < 0.15:
        _cast_shadow(cover, rng)
    if rng.random() < 0.08:
        _attach_streak(cover, rng)
    if rng.random() < 0.2:
        _hide_part(cover, rng)
    if rng.random() < 0.3:
        cover = cv2.GaussianBlur(cover, (0, 0), rng.uniform(0.8, 2.5)) + rng.uniform(-0.1, 0.3)
    if rng.random() < 0.5:
        cover = cv2.blur(cover, (3, 3)) + _noise(cover.shape, rng) * rng.uniform(0.05, 0.25)
    if rng.random() < 0.3:
        cover[_noise(cover.shape, rng) > rng.uniform(0.2, 1.3)] = 0
    if rng.random() < 0.15:
        _cut_across(cover if rng.random() < 0.65 else cover.T, rng)
    mask = cover > 0.5
    if not mask.any() or (mask := main_object(mask)[1]).sum() < _LEAST_LEFT * area:
        return shape
    return _distant(mask, rng) if rng.random() < 0.4 else mask


def _distant(mask: np.ndarray, rng: Generator) -> np.ndarray:
    """Few pixels across, and often with stray pixels and a detector's closing, which then count for much."""
    mask = shrunk(mask, min(rng.uniform(_SMALLEST_SIDE, LONGEST_SIDE / 2), max(mask.shape)))
    if rng.random() < 0.4:
        return mask
    grid, square = np.pad(mask, 3).view(np.uint8), np.ones((3, 3), np.uint8)
    grid |= (cv2.dilate(grid, square) > 0) & (rng.random(grid.shape) < rng.uniform(0, 0.35))
    return cropped(cv2.morphologyEx(grid, cv2.MORPH_CLOSE, square).view(bool))


def _leaning(shape: np.ndarray, rng: Generator) -> np.ndarray:
    """Mirrored or not, widened, sheared and turned, with a margin."""
    zoom, turn = LONGEST_SIDE / max(shape.shape), rng.normal(0, 0.05)
    widening = np.exp(rng.normal(0, 0.1)) * (1 if rng.random() < 0.5 else -1)
    linear = zoom * np.array([[widening, rng.normal(0, 0.04) - turn], [turn * widening, 1]])
    size = np.array(shape.shape[::-1])
    room = (np.abs(linear) @ size).astype(int) + 2 * _MARGIN
    warp = np.column_stack([linear, (room - linear @ size) / 2])
    return cv2.warpAffine(shape.astype(np.float32), warp, room)


def _cast_shadow(cover: np.ndarray, rng: Generator) -> None:
    height, width = cover.shape
    centre = (width / 2 + rng.uniform(-10, 10), height - _MARGIN - rng.uniform(0, 5))
    cv2.ellipse(cover, (centre, (rng.uniform(15, 50), rng.uniform(3, 9)), rng.uniform(-15, 15)), 1, -1)


def _attach_streak(cover: np.ndarray, rng: Generator) -> None:
    """A branch or a wire that moves too, and touches the object."""
    height, width = cover.shape
    level, thickness = int(rng.integers(height)), int(rng.integers(1, 4))
    end = (round(width * rng.uniform(0.5, 1)), level + round(rng.normal(0, 8)))
    cv2.line(cover, (0, level), end, 1, thickness)


def _hide_part(cover: np.ndarray, rng: Generator) -> None:
    """Behind something low, or behind something beside it."""
    height, width = (side - 2 * _MARGIN for side in cover.shape)
    if rng.random() < 0.5:
        cover[_MARGIN + round(height * rng.uniform(0.7, 0.95)) :] = 0
    else:
        centre = (_MARGIN + width * int(rng.integers(2)), _MARGIN + height * rng.uniform(0.4, 0.9))
        cv2.ellipse(cover, (centre, (width * rng.uniform(0.4, 1), height * rng.uniform(0.4, 1)), 0), 0, -1)


def _cut_across(cover: np.ndarray, rng: Generator) -> None:
    """A rail or a post in front, or a belt of the background's colour."""
    length = len(cover) - 2 * _MARGIN
    start = _MARGIN + round(length * rng.uniform(0.1, 0.75))
    cover[start : start + round(length * rng.uniform(0.02, 0.2))] = 0


def _noise(shape: tuple[int, ...], rng: Generator) -> np.ndarray:
    grain = rng.uniform(3, 12)
    coarse = rng.standard_normal([2 + int(side / grain) for side in shape], np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
