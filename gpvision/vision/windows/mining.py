"""Hard negative mining: the windows that a detector wrongly accepts."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from gpvision.errors import InputError
from gpvision.vision.windows.cutouts import cut_examples
from gpvision.vision.windows.integral import CascadeJudge
from gpvision.vision.windows.scanner import Judge, Scanner

# Mining looks at parts of at most this side, so that many pictures have a say.
VIEW = 384


def views(scenery: Sequence[np.ndarray], rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Parts of the pictures without end, at any size and turn and some as negatives, so that none repeats."""
    while True:
        for index in rng.permutation(len(scenery)):
            picture = scenery[index]
            shrink = (max(picture.shape) / VIEW) ** rng.random() if max(picture.shape) > VIEW else 1
            height, width = (min(size, round(VIEW * shrink)) for size in picture.shape)
            top, left = rng.integers(np.subtract(picture.shape, (height, width)) + 1)
            size = max(1, round(width / shrink)), max(1, round(height / shrink))
            view = picture[top : top + height, left : left + width]
            view = cv2.resize(view, size, interpolation=cv2.INTER_AREA)
            view = np.rot90(view, rng.choice(4, p=(0.4, 0.2, 0.2, 0.2)))[:, :: rng.choice((-1, 1))]
            yield np.ascontiguousarray(255 - view if rng.random() < 0.25 else view)


class NegativeMiner:
    """Collects what a detector takes for its objects in pictures that have none."""

    def __init__(self, scenery: Sequence[np.ndarray], scanner: Scanner, rng: np.random.Generator) -> None:
        self._views, self._scanner, self._rng = views(scenery, rng), scanner, rng
        # There are 16 ways to turn, mirror and invert a picture, and little that is new after that.
        self._most_pixels = 16 * sum(picture.size for picture in scenery)

    def any_windows(self, framing: float, count: int) -> np.ndarray:
        """Examples of random windows that are not blank."""
        examples = self.mine(CascadeJudge([]), framing, count, np.inf)
        if not len(examples):
            raise InputError("the background pictures are blank or tiny; give some ordinary photos")
        return examples

    def mine(self, judge: Judge, framing: float, count: int, megapixels: float) -> np.ndarray:
        """Examples of up to `count` of the windows that `judge` accepts, in up to `megapixels` of views."""
        most_a_view = max(10, count // 200)
        mined: list[np.ndarray] = []
        pixels_left = min(megapixels * 1e6, self._most_pixels)
        while count > 0 and pixels_left > 0:
            pyramid = self._scanner.pyramid(next(self._views))
            boxes = self._scanner.scan(pyramid, judge).scaled(1 / framing).squares
            chosen = self._rng.choice(len(boxes), min(len(boxes), most_a_view, count), replace=False)
            mined.append(cut_examples(pyramid, boxes[chosen]))
            count -= len(chosen)
            # A view costs some time however small it is.
            pixels_left -= max(pyramid.levels[0].size, 10_000)
        return np.concatenate(mined)
