"""How well labels lie on what moves in a clip, for choosing among readings that the files leave open."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import cv2
import numpy as np

from gpvision.data.clip import Clip
from gpvision.data.labels.core import IGNORED, MOVING
from gpvision.data.pictures import resized

_LONGEST_SIDE = 480
_BACKGROUND_FRAMES = 15
# A pixel's share in the foreground rises from 0 to 1 between these differences from the background.
_NOISE, _OBJECT = 10, 40


class Foreground:
    """How far each pixel of some frames differs from the median of frames from all through the clip."""

    def __init__(self, clip: Clip, numbers: Collection[int]) -> None:
        scale = min(1.0, _LONGEST_SIDE / max(clip.shape))
        self._shape = (max(1, round(clip.shape[0] * scale)), max(1, round(clip.shape[1] * scale)))
        spread = clip.numbers()[:: -(-len(clip.numbers()) // _BACKGROUND_FRAMES)]
        frames = {
            frame.number: resized(frame.pixels, self._shape) for frame in clip.read({*numbers, *spread})
        }
        self._spread = [number for number in spread if number in frames]
        stack = np.array([frames[number] for number in self._spread])
        background = np.sort(stack, axis=0, kind="stable")[len(stack) // 2]
        self._shares = {number: _share(pixels, background) for number, pixels in frames.items()}

    def fits(self, mask: np.ndarray, numbers: Sequence[int]) -> np.ndarray:
        """For each frame, the intersection over union of the mask's objects and the foreground near them."""
        marked = resized((mask == MOVING).astype(np.float32), self._shape)
        reach = max(self._shape) // 16 | 1
        near = cv2.dilate(marked, np.ones((reach, reach), np.uint8)) > 0
        near &= resized((mask == IGNORED).astype(np.float32), self._shape) < 0.5
        shares = [self._shares[each][near] if each in self._shares else 0 * marked[near] for each in numbers]
        shared, either = (combine(shares, marked[near]).sum(axis=1) for combine in (np.minimum, np.maximum))
        return shared / (either + 1e-6)

    def is_missed_by(self, masks: Sequence[np.ndarray], fits: np.ndarray) -> bool:
        """Whether objects move about in masks that have these poor fits to their own frames."""
        marked = [mask == MOVING for mask in masks[:: len(masks) // 4 or 1]]
        do_move = any(2 * (one & other).sum() < (one | other).sum() for one, other in pairwise(marked))
        # With a moving camera, everything is foreground.
        is_steady = np.median([self._shares[number].mean() for number in self._spread]) < 0.2
        elsewhere = np.array([self.fits(mask, self._spread).max() for mask in masks])
        return bool(do_move and is_steady and np.mean(fits < 0.5 * elsewhere.clip(0.1)) > 0.5)


def clear_winner(fits: np.ndarray, margin: float = 0.1) -> int | None:
    """Given a row of fits for each picture, the column that beats each other one beyond doubt, if any.

    A shadow or a loose box favours one side by a little, so the misfit must fall by the share `margin`.
    """
    best = int(fits.mean(axis=0).argmax())
    for other in np.delete(fits, best, axis=1).T:
        gains = fits[:, best] - other
        wins, losses = np.count_nonzero(gains > 0.005), np.count_nonzero(gains < -0.005)
        is_large = gains.mean() > margin * (1 - other.mean())
        is_exact = gains.mean() > 0.5 * (1 - other.mean())
        if not (is_large and wins > 4 * losses and wins >= (1 if is_exact else 6)):
            return None
    return best


def _share(pixels: np.ndarray, background: np.ndarray) -> np.ndarray:
    difference = np.maximum.reduce(cv2.split(cv2.absdiff(pixels, background))).astype(np.float32)
    return ((difference - _NOISE) / (_OBJECT - _NOISE)).clip(0, 1)
