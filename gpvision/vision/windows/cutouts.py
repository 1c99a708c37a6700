"""What a detector learns from: cutouts of its objects, and pictures without any."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpvision.vision.windows.pyramid import Pyramid, similarities, warp

# Examples are kept as cutouts of this side with the box in the middle, which leaves room to turn and shift it.
EXAMPLE_SIDE, EXAMPLE_BOX = 40, 28


class WindowExamples(NamedTuple):
    """`positives` and `crops` are stacks from `cut_examples`. Crops show only `crop_framing` of the box."""

    positives: np.ndarray
    scenery: Sequence[np.ndarray]
    crops: np.ndarray = np.empty((0, EXAMPLE_SIDE, EXAMPLE_SIDE), np.uint8)
    crop_framing: float = 0.0

    def positives_for(self, framing: float) -> np.ndarray:
        """Those that fill a window of that share of the box."""
        crops_fill = framing <= self.crop_framing
        return np.concatenate((self.positives, self.crops)) if crops_fill else self.positives


def cut_examples(pyramid: Pyramid, boxes: np.ndarray, angles: np.ndarray | float = 0.0) -> np.ndarray:
    """Upright uint8 cutouts of the squares `boxes`, with their surroundings."""
    cutouts = pyramid.cut(boxes * (1, 1, EXAMPLE_SIDE / EXAMPLE_BOX), EXAMPLE_SIDE, angles)
    return np.rint(cutouts).astype(np.uint8)


def plain_windows(examples: np.ndarray, side: int, framing: float) -> np.ndarray:
    """Every example, unchanged, as a float32 window that shows `framing` of the box."""
    centres = np.full((len(examples), 2), EXAMPLE_SIDE / 2)
    steps = np.full(len(examples), framing * EXAMPLE_BOX / side)
    return warp(examples, np.arange(len(examples)), similarities(centres, steps, 0.0), side)


def shuffled_rows(examples: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """So many rows, of which none comes twice before all have come once."""
    return np.resize(rng.permutation(len(examples)), count)
