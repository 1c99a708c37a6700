"""A grey picture at ever smaller sizes, and squares cut from it.

A square is a row of x, y and side: its centre and its size in the picture, where pixel i spans i to i + 1.
"""

import cv2
import numpy as np

from gpvision.jit import kernel

RATIO = 1.2


class Pyramid:
    """`levels[0]` is the picture itself. Each further level is RATIO times smaller, down to `least` pixels."""

    def __init__(self, picture: np.ndarray, least: int) -> None:
        self.levels = [np.ascontiguousarray(picture)]
        while min(shape := np.rint(np.divide(picture.shape, RATIO ** len(self.levels)))) >= least:
            self.levels.append(cv2.resize(self.levels[-1], (int(shape[1]), int(shape[0]))))

    def zoom(self, level: int) -> np.ndarray:
        """A level's pixels for each of the picture's, in x and y."""
        return np.divide(self.levels[level].shape, self.levels[0].shape)[::-1]

    def cut(self, squares: np.ndarray, side: int, angles: np.ndarray | float = 0.0) -> np.ndarray:
        """Each square as side×side float32 pixels, from the smallest level that has that many.

        `angles` turn the squares clockwise, in radians. Beyond its edge, the picture is mirrored.
        """
        steps = squares[:, 2] / side
        levels = (np.log(steps) / np.log(RATIO) + 0.01).astype(int).clip(0, len(self.levels) - 1)
        maps = similarities(squares[:, :2], steps, angles)
        cutouts = np.empty((len(squares), side, side), np.float32)
        for level in np.unique(levels):
            rows = np.flatnonzero(levels == level)
            on_level = maps[rows] * self.zoom(level)[:, np.newaxis]
            cutouts[rows] = warp(self.levels[level][np.newaxis], np.zeros_like(rows), on_level, side)
        return cutouts


def similarities(centres: np.ndarray, steps: np.ndarray, angles: np.ndarray | float) -> np.ndarray:
    """2×3 maps from an offset in a cutout to a place in a picture: turn, scale by the step, then move."""
    cosine, sine = steps * np.cos(angles), steps * np.sin(angles)
    return np.column_stack((cosine, -sine, centres[:, 0], sine, cosine, centres[:, 1])).reshape(-1, 2, 3)


@kernel
def warp(pictures: np.ndarray, rows: np.ndarray, maps: np.ndarray, side: int) -> np.ndarray:
    """Cutout i is read bilinearly from `pictures[rows[i]]`, where `maps[i]` sends offsets from its centre."""
    cutouts = np.empty((len(rows), side, side), np.float32)
    _, height, width = pictures.shape
    area, half = side * side, np.float32(side - 1) / np.float32(2)
    across = (np.arange(area) % side).astype(np.float32) - half
    down = (np.arange(area) // side).astype(np.float32) - half
    lefts, tops = np.empty(area, np.uint32), np.empty(area, np.uint32)
    rightwards, downwards = np.empty(area, np.float32), np.empty(area, np.float32)
    right, below = np.uint32(width > 1), np.uint32(width * (height > 1))
    for index in range(len(rows)):
        _locate(maps[index, 0], across, down, width, lefts, rightwards)
        _locate(maps[index, 1], across, down, height, tops, downwards)
        pixels, cutout = pictures[rows[index]].ravel(), cutouts[index].ravel()
        for k in range(area):
            at = tops[k] * np.uint32(width) + lefts[k]
            a, b = np.float32(pixels[at]), np.float32(pixels[at + right])
            c, d = np.float32(pixels[at + below]), np.float32(pixels[at + below + right])
            upper, lower = a + rightwards[k] * (b - a), c + rightwards[k] * (d - c)
            cutout[k] = upper + downwards[k] * (lower - upper)
    return cutouts


@kernel
def _locate(
    line: np.ndarray, across: np.ndarray, down: np.ndarray, size: int, whole: np.ndarray, part: np.ndarray
) -> None:
    """Along one axis, the pixel before each place and the way from it to the next. This loop vectorises."""
    by_x, by_y, start = np.float32(line[0]), np.float32(line[1]), np.float32(line[2] - 0.5)
    zero, last, last_pair = np.float32(0), np.float32(size - 1), np.float32(max(size - 2, 0))
    for k in range(len(whole)):
        place = last - abs(last - abs(start + by_x * across[k] + by_y * down[k]))
        place = place if place > zero else zero
        before = np.int32(place if place < last_pair else last_pair)
        whole[k], part[k] = before, place - np.float32(before)
