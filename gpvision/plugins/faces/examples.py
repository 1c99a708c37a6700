"""What a detector learns from: cutouts of faces, and pictures without any."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from gpvision.errors import InputError
from gpvision.learn.pyramid import Pyramid, similarities, warp
from gpvision.learn.scanner import Judge, Scanner
from gpvision.plugins.faces.geometry import EXAMPLE_BOX, EXAMPLE_SIDE, TIGHT
from gpvision.plugins.faces.regions import CascadeJudge

# Mining looks at parts of at most this side, so that many pictures have a say.
VIEW = 384
# Drawing noise for every window would cost as much as all its other changes.
_GRAINS = 16


class Examples(NamedTuple):
    """`faces` and `tight_faces` are stacks from `cut_examples`. The latter show only the middle of the box."""

    faces: np.ndarray
    tight_faces: np.ndarray
    scenery: Sequence[np.ndarray]

    def faces_for(self, framing: float) -> np.ndarray:
        """The faces that fill a window of that share of the box."""
        return np.concatenate((self.faces, self.tight_faces)) if framing <= TIGHT else self.faces


def cut_examples(pyramid: Pyramid, boxes: np.ndarray, angles: np.ndarray | float = 0.0) -> np.ndarray:
    """Upright uint8 cutouts of the squares `boxes`, with their surroundings."""
    cutouts = pyramid.cut(boxes * (1, 1, EXAMPLE_SIDE / EXAMPLE_BOX), EXAMPLE_SIDE, angles)
    return np.rint(cutouts).astype(np.uint8)


class Variation(NamedTuple):
    """How far an example may be changed."""

    mirror: bool = False
    # In degrees, as a standard deviation.
    turn: float = 0.0
    # These are bounds, as shares of the window's side.
    shift: float = 0.0
    zoom: float = 0.0
    stretch: float = 0.0
    # From 0 to 1: changes of tone, lighting, sharpness and noise.
    light: float = 0.0
    # The share of the windows that become line drawings.
    sketch: float = 0.0

    def windows(
        self, examples: np.ndarray, rows: np.ndarray, side: int, framing: float, random: np.random.Generator
    ) -> np.ndarray:
        """Those examples as float32 windows from 0 to 255, which show `framing` of the box."""
        count, extent = len(rows), framing * EXAMPLE_BOX
        centres = EXAMPLE_SIDE / 2 + extent * random.uniform(-self.shift, self.shift, (count, 2))
        steps = extent / side * np.exp(random.uniform(-self.zoom, self.zoom, count))
        maps = similarities(centres, steps, np.radians(random.normal(0, self.turn, count)))
        widths = np.exp(random.uniform(-self.stretch, self.stretch, (count, 1)))
        maps[:, :, 0] *= widths * (random.choice((-1, 1), (count, 1)) if self.mirror else 1)
        maps[:, :, 1] /= widths
        windows = warp(examples, rows, maps, side)
        drawn = np.flatnonzero(random.random(count) < self.sketch)
        windows[drawn] = _sketched(windows[drawn])
        return _relit(windows, self.light, random) if self.light else windows


def plain_windows(examples: np.ndarray, side: int, framing: float) -> np.ndarray:
    """Every example, unchanged, as a float32 window that shows `framing` of the box."""
    centres = np.full((len(examples), 2), EXAMPLE_SIDE / 2)
    steps = np.full(len(examples), framing * EXAMPLE_BOX / side)
    return warp(examples, np.arange(len(examples)), similarities(centres, steps, 0.0), side)


def shuffled_rows(examples: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """So many rows, of which none comes twice before all have come once."""
    return np.resize(random.permutation(len(examples)), count)


def decoys(faces: np.ndarray) -> np.ndarray:
    """Heads without features, and heads upside down. Scenery has none, so any head shape would pass."""
    heads = faces[::3].astype(np.float32)
    offsets = np.arange(EXAMPLE_SIDE, dtype=np.float32) - (EXAMPLE_SIDE - 1) / 2
    features = _oval(offsets / (EXAMPLE_BOX / 2), 0.7, 0.75)
    skin = _blurred(heads * features, 5) / (_blurred(features[np.newaxis], 5) + 1e-6)
    blank = heads + features * (skin - heads)
    return np.concatenate((np.rint(blank).astype(np.uint8), faces[1::3, ::-1]))


def _oval(ramp: np.ndarray, width: float, height: float) -> np.ndarray:
    """1 within the oval and 0 outside, with a soft edge. `ramp` gives each pixel's place from the centre."""
    return 0.5 + 0.5 * np.tanh(4 * (1 - (ramp / width) ** 2 - (ramp[:, np.newaxis] / height) ** 2))


def _sketched(windows: np.ndarray) -> np.ndarray:
    """Ink on paper wherever a window is clearly darker than its surroundings."""
    darkness = _blurred(windows, windows.shape[1] / 12) - windows
    ink = darkness / (darkness.std(axis=(1, 2), keepdims=True) + 1)
    return 220 - 60 * (ink - 0.3).clip(0, 2.5)


def _relit(windows: np.ndarray, amount: float, random: np.random.Generator) -> np.ndarray:
    def draw(low: float, high: float) -> np.ndarray:
        return amount * random.uniform(low, high, (len(windows), 1, 1)).astype(np.float32)

    ramp = np.linspace(-1, 1, windows.shape[1], dtype=np.float32)
    windows += draw(-1.4, 0.95) * (_blurred(windows, 1.0) - windows)
    windows += draw(-0.7, 0.7) * windows * (1 - windows / 255)
    # Dark faces before a lighter ground are rare among the examples.
    windows *= 1 - 0.65 * draw(0, 1) ** 6 * _oval(ramp, 0.72, 1.05)
    side_light = np.tanh(3 * ramp + draw(-1, 1)) * draw(-0.7, 0.7) * draw(0, 1) ** 2
    windows *= (1 + draw(-0.2, 0.1)) * (1 + side_light) / (1 + np.abs(side_light).max(axis=2, keepdims=True))
    grain = random.standard_normal((_GRAINS, *windows.shape[1:]), np.float32)
    spreads = windows[:, ::4, ::4].std(axis=(1, 2), keepdims=True)
    windows += 0.2 * spreads * draw(0, 1) ** 2 * grain[random.integers(_GRAINS, size=len(windows))]
    return windows.clip(0, 255, out=windows)


def _blurred(windows: np.ndarray, sigma: float) -> np.ndarray:
    places = np.arange(windows.shape[1], dtype=np.float32)
    weights = np.exp(-0.5 * ((places - places[:, np.newaxis]) / sigma) ** 2).round(4)
    weights /= weights.sum(axis=0)
    return weights.T @ windows @ weights


def views(scenery: Sequence[np.ndarray], random: np.random.Generator) -> Iterator[np.ndarray]:
    """Parts of the pictures without end, at any size and turn and some as negatives, so that none repeats."""
    while True:
        for index in random.permutation(len(scenery)):
            picture = scenery[index]
            shrink = (max(picture.shape) / VIEW) ** random.random() if max(picture.shape) > VIEW else 1
            height, width = (min(size, round(VIEW * shrink)) for size in picture.shape)
            top, left = random.integers(np.subtract(picture.shape, (height, width)) + 1)
            size = max(1, round(width / shrink)), max(1, round(height / shrink))
            view = cv2.resize(
                picture[top : top + height, left : left + width], size, interpolation=cv2.INTER_AREA
            )
            view = np.rot90(view, random.choice(4, p=(0.4, 0.2, 0.2, 0.2)))[:, :: random.choice((-1, 1))]
            yield np.ascontiguousarray(255 - view if random.random() < 0.25 else view)


class Miner:
    """Collects what a detector takes for faces in pictures that have none."""

    def __init__(self, scenery: Sequence[np.ndarray], scanner: Scanner, random: np.random.Generator) -> None:
        self._views, self._scanner, self._random = views(scenery, random), scanner, random
        # There are 16 ways to turn, mirror and invert a picture, and little that is new after that.
        self._most_pixels = 16 * sum(picture.size for picture in scenery)

    def any_windows(self, framing: float, count: int) -> np.ndarray:
        """Examples of random windows that are not blank."""
        examples = self.mine(CascadeJudge([]), framing, count, np.inf)
        if not len(examples):
            raise InputError("the pictures without faces are blank or tiny; give some ordinary photos")
        return examples

    def mine(self, judge: Judge, framing: float, count: int, megapixels: float) -> np.ndarray:
        """Examples of up to `count` of the windows that `judge` accepts, in up to `megapixels` of views."""
        most_a_view = max(10, count // 200)
        mined: list[np.ndarray] = []
        pixels_left = min(megapixels * 1e6, self._most_pixels)
        while count > 0 and pixels_left > 0:
            pyramid = self._scanner.pyramid(next(self._views))
            boxes = self._scanner.scan(pyramid, judge).scaled(1 / framing).squares
            chosen = self._random.choice(len(boxes), min(len(boxes), most_a_view, count), replace=False)
            mined.append(cut_examples(pyramid, boxes[chosen]))
            count -= len(chosen)
            # A view costs some time however small it is.
            pixels_left -= max(pyramid.levels[0].size, 10_000)
        return np.concatenate(mined)
