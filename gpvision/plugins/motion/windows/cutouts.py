"""Labelled cutouts of M. A cutout is positive when objects cover half of it, and negative when they cover none."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from gpvision.data.frames import Clip
from gpvision.data.labels import IGNORED, MOVING
from gpvision.errors import InputError
from gpvision.plugins.motion.windows.motion_value import MOTION, motion_graph
from gpvision.vision.footage import Footage
from gpvision.vision.planes.runtime import Runtime
from gpvision.vision.views import leading_up_to

CUTOUTS_PER_CLASS = 2048
# Cutouts begin on a grid of this step, as nearer neighbours are nearly the same cutout.
GRID = 2


class Cutouts(NamedTuple):
    values: np.ndarray
    truth: np.ndarray

    def take(self, rows: np.ndarray) -> "Cutouts":
        return Cutouts(self.values[rows], self.truth[rows])

    @staticmethod
    def joined(parts: Sequence["Cutouts"]) -> "Cutouts":
        return Cutouts(*map(np.concatenate, zip(*parts, strict=True)))


class Places(NamedTuple):
    """Where cutouts lie: rows of frame number, top and left."""

    corners: np.ndarray
    truth: np.ndarray


def frames_with_objects(footage: Footage, history: int) -> list[int]:
    """The labelled frames that show an object and have `history` frames before them."""
    require_history(footage.clip, history)
    return [number for number in footage.with_objects if number >= footage.clip.numbers()[history]]


def require_history(clip: Clip, history: int) -> None:
    if not clip.live and len(clip.numbers()) <= history:
        raise InputError(
            f"{clip.name}: has {len(clip.numbers())} frames, and the motion value needs {history + 1}; "
            f"give a longer video, or train with a lower `history`"
        )


def by_class(moving: np.ndarray, ignored: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    """Which cutouts of the grid are negative, and which positive."""

    def coverage(pixels: np.ndarray) -> np.ndarray:
        sums = cv2.integral(pixels.view(np.uint8))
        near, far = slice(None, -window, GRID), slice(window, None, GRID)
        return sums[far, far] - sums[near, far] - sums[far, near] + sums[near, near]

    covered = coverage(moving)
    # An ignored pixel may belong to an object, so a negative has none of those either.
    return covered + coverage(ignored) == 0, 2 * covered >= window * window


def draw_places(
    footage: Footage, numbers: Sequence[int], window: int, rng: np.random.Generator, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` negative and positive corners, each drawn evenly from all that these frames offer."""
    if window > min(footage.clip.shape):
        raise InputError(f"{footage.clip.name}: its frames are smaller than the window of {window} pixels")

    def candidates(number: int) -> tuple[np.ndarray, np.ndarray]:
        mask = footage.labels.mask(number) if footage.labels else np.zeros(footage.clip.shape, np.uint8)
        return by_class(mask == MOVING, mask == IGNORED, window)

    counts = [[*map(np.count_nonzero, candidates(number))] for number in numbers]
    starts = np.cumsum([[0, 0], *counts], axis=0)
    drawn = [np.sort(rng.choice(total, min(count, total), replace=False)) for total in starts[-1]]
    corners: list[list[np.ndarray]] = [[np.empty((0, 3), np.int64)] for _ in drawn]
    for index, number in enumerate(numbers):
        ranks = [
            each[slice(*each.searchsorted(starts[index : index + 2, k]))] for k, each in enumerate(drawn)
        ]
        for k, offered in enumerate(candidates(number) if any(map(len, ranks)) else ()):
            tops, lefts = np.divmod(np.flatnonzero(offered)[ranks[k] - starts[index, k]], offered.shape[1])
            corners[k].append(np.column_stack((np.full(len(tops), number), GRID * tops, GRID * lefts)))
    return np.concatenate(corners[0]), np.concatenate(corners[1])


def balanced(
    footage: Footage, numbers: Sequence[int], window: int, rng: np.random.Generator, count: int
) -> Places:
    """Up to `count` places of each class, and equally many."""
    negatives, positives = draw_places(footage, numbers, window, rng, count)
    count = min(len(negatives), len(positives))
    corners = np.concatenate([rng.permutation(each)[:count] for each in (negatives, positives)])
    return Places(corners, np.arange(2 * count) >= count)


def require_both_classes(truth: np.ndarray, name: str, window: int) -> None:
    if truth.all() or not truth.any():
        raise InputError(
            f"{name}: the labels give cutouts of only one class; some {window}×{window} window must be half "
            f"covered by an object and some free of any, so label more frames or set a smaller `window`"
        )


def cut(clip: Clip, places: Places, window: int, history: int) -> Cutouts:
    """The cutouts of M at those places. Only their frames and the ones just before are decoded."""
    corners, values = places.corners, np.zeros((len(places.truth), window, window), np.float32)
    runtime = Runtime(motion_graph(history), [MOTION], clip.shape)
    windows = np.lib.stride_tricks.sliding_window_view(runtime[MOTION], (window, window))
    for frame in clip.read(leading_up_to(clip, np.unique(corners[:, 0]), history)):
        runtime.feed(frame.pixels)
        rows = np.flatnonzero(corners[:, 0] == frame.number)
        values[rows] = windows[corners[rows, 1], corners[rows, 2]]
    return Cutouts(values, places.truth)
