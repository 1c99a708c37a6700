"""Finding an export's pictures in a clip: which frame each is, and how it was resized, padded or flipped."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import cv2
import numpy as np

from gpvision.data.clip import Clip
from gpvision.data.labels.shapes import warp_pixels
from gpvision.data.pictures import resized

# Pictures and frames are compared as grey thumbnails of at most this many pixels.
_THUMBNAIL_PIXELS = 160 * 90
# How many pairs of a picture and a layout are compared with every frame, if that leaves each picture two.
_CANDIDATES = 600
_REFERENCE_FRAMES = 32
_FRAMES_AT_ONCE = 128
# Breaks ties between identical frames, and is just above the rounding of a correlation in float32.
_PREFERENCE = 2e-6
# In grey levels. JPEG, blur and changes of exposure stay below this everywhere; an object that moved does not.
_MOST_MISMATCH = 20
_MOST_DRIFT = 0.75  # In the thumbnail's pixels.


class Match(NamedTuple):
    number: int
    layout: np.ndarray
    """The 2×3 matrix from fractions of the picture's width and height to the frame's pixels."""
    mismatch: float
    is_whole: bool
    """Whether the picture is the whole frame, upright and without padding."""


def stretch(frame: tuple[int, int]) -> np.ndarray:
    """The layout of a picture that is the whole frame."""
    return np.eye(2, 3) * np.array(frame[::-1])[:, None]


def layouts(picture: tuple[int, int], frame: tuple[int, int]) -> list[np.ndarray]:
    """The matrices for a frame that was stretched to the picture's shape, padded to it, or cropped to it."""
    size, own = np.array(frame[::-1], float), np.array(picture[::-1], float)
    padded, cropped = own * max(size / own), own * min(size / own)
    extents = [size] if np.abs(padded - size).max() < 1 else [size, padded, cropped]
    return [np.column_stack([np.diag(extent), (size - extent) / 2]) for extent in extents]


def find_pictures(
    pictures: Iterable[np.ndarray], named: Sequence[int | None], clip: Clip, among: Collection[int] | None
) -> list[Match | None]:
    """Look for each grey picture `among` those frames or in all. Of equal frames, the `named` one wins."""
    scale = min(1.0, (_THUMBNAIL_PIXELS / np.prod(clip.shape)) ** 0.5)
    shape = (max(1, round(clip.shape[0] * scale)), max(1, round(clip.shape[1] * scale)))
    numbers = clip.numbers() if among is None else sorted(among)
    sample = numbers[:: -(-len(numbers) // _REFERENCE_FRAMES)]
    references = np.array([_detail(thumbnail) for _, thumbnail in _thumbnails(clip, sample, shape)])
    kept = max(2, _CANDIDATES // len(named))
    views = [_likeliest_views(picture, clip.shape, shape, references, kept) for picture in pictures]
    owners = np.repeat(np.arange(len(views)), [len(each) for each in views])
    flat = [view for each in views for view in each]
    correlate = _Correlator(flat)
    preferred = np.array([-1 if number is None else number for number in named])[owners]
    best = np.full(len(flat), -np.inf)
    found: dict[int, tuple[int, np.ndarray]] = {}
    frames = _thumbnails(clip, among, shape)
    while batch := list(islice(frames, _FRAMES_AT_ONCE)):
        scores = correlate(np.array([_detail(thumbnail) for _, thumbnail in batch]))
        scores += _PREFERENCE * (preferred[:, None] == [number for number, _ in batch])
        for index in np.flatnonzero(scores.max(axis=1) > best).tolist():
            best[index], found[index] = scores[index].max(), batch[scores[index].argmax()]
    best += _PREFERENCE * np.array([view.is_upright for view in flat])
    matches: list[Match | None] = []
    for owner in range(len(views)):
        index = max(np.flatnonzero(owners == owner).tolist(), key=lambda index: best[index])
        number, thumbnail = found[index]
        layout, mismatch = flat[index].layout, flat[index].mismatch(thumbnail)
        match = Match(number, layout, mismatch, np.allclose(layout, stretch(clip.shape)))
        matches.append(match if mismatch <= _MOST_MISMATCH else None)
    return matches


class _View(NamedTuple):
    """A picture laid on the frame in one way, as a thumbnail, and the part of that which it covers."""

    layout: np.ndarray
    pixels: np.ndarray
    covered: np.ndarray

    @property
    def is_upright(self) -> bool:
        return bool((self.layout.diagonal() > 0).all())

    def detail(self) -> np.ndarray:
        detail = _detail(self.pixels) * self.covered.ravel()
        return detail / (np.linalg.norm(detail) + 1e-3)

    def mismatch(self, thumbnail: np.ndarray) -> float:
        """The largest difference from a frame that no change of brightness, contrast or gamma explains."""
        powers = np.vander(thumbnail.ravel() / 128.0 - 1, 4)
        unclipped = (self.covered & (self.pixels > 2) & (self.pixels < 250)).ravel()
        fitted = unclipped if 2 * unclipped.sum() > self.covered.sum() else self.covered.ravel()
        curve = np.linalg.lstsq(powers[fitted], self.pixels.ravel()[fitted], rcond=None)[0]
        expected = _blurred((powers @ curve).clip(0, 255).reshape(thumbnail.shape), 1.5)
        residual = (_blurred(self.pixels, 1.5) - expected)[self.covered]
        contrast = (expected[self.covered].std() + 1) / (_blurred(thumbnail, 1.5)[self.covered].std() + 1)
        if contrast < 0.25 or self._drift(expected, residual) > _MOST_DRIFT:
            return np.inf
        return float(np.abs(residual).max() / contrast)

    def _drift(self, expected: np.ndarray, residual: np.ndarray) -> float:
        """How far a slight crop or tilt has moved the corners, by one step of Lucas and Kanade's method."""
        y, x = (np.indices(expected.shape) / np.reshape(expected.shape, (2, 1, 1)) * 2 - 1)[:, self.covered]
        slopes = [slope[self.covered] for slope in np.gradient(expected)]
        terms = np.column_stack([slope * factor for slope in slopes for factor in (1, x, y)])
        motion = np.linalg.solve(terms.T @ terms + 0.1 * len(terms) * np.eye(6), terms.T @ residual)
        return float(np.abs(motion).reshape(2, 3).sum(axis=1).max())


class _Correlator:
    """Correlates each view with the details of frames, over the part that the view covers."""

    def __init__(self, views: Sequence[_View]) -> None:
        row = np.dtype((np.float32, views[0].pixels.size))
        self._details = np.fromiter((view.detail() for view in views), row, len(views))
        parts: dict[bytes, int] = {}
        self._part_of = [parts.setdefault(view.covered.tobytes(), len(parts)) for view in views]
        self._parts = np.array([np.frombuffer(part, bool) for part in parts], np.float32)

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        norms = np.sqrt(self._parts @ np.square(frames).T)[self._part_of]
        return (self._details @ frames.T / (norms + 1e-3)).astype(float)


def _likeliest_views(
    picture: np.ndarray, frame: tuple[int, int], shape: tuple[int, int], references: np.ndarray, count: int
) -> list[_View]:
    """Of the layouts of each flip and quarter turn, those that look most like any of the reference frames."""
    views = []
    to_thumbnail = (np.array(shape) / frame)[::-1, None]
    for is_turned in (False, True):
        upright = np.ascontiguousarray(picture.T) if is_turned else picture
        for layout in layouts(upright.shape, frame):
            width, height = np.rint((layout * to_thumbnail).diagonal()).clip(1).astype(int)
            small = resized(upright, (height, width))
            for flips in product((1, -1), repeat=2):
                flipped = np.column_stack([layout[:, :2] * flips, layout @ (*np.less(flips, 0), 1)])
                matrix = flipped * to_thumbnail / (width, height, 1)
                pixels = warp_pixels(small, matrix, shape, cv2.INTER_LINEAR, cv2.BORDER_REPLICATE)
                covered = warp_pixels(np.ones_like(small), matrix, shape)
                # Padding bleeds into the outermost pixels.
                covered = cv2.erode(covered, np.ones((9, 9), np.uint8), borderValue=(0,)) > 0
                views.append(_View(flipped[:, [1, 0, 2]] if is_turned else flipped, pixels, covered))
    fallback = views[0]._replace(covered=np.ones(shape, bool))
    views = [view for view in views if view.covered.any()] or [fallback]
    scores = _Correlator(views)(references).max(axis=1)
    scores += 0.2 * np.array([view.is_upright for view in views])  # As most are.
    return [views[index] for index in np.argsort(-scores, kind="stable")[:count]]


def _thumbnails(
    clip: Clip, numbers: Collection[int] | None, shape: tuple[int, int]
) -> Iterator[tuple[int, np.ndarray]]:
    for frame in clip.read(numbers):
        yield frame.number, resized(cv2.cvtColor(frame.pixels, cv2.COLOR_BGR2GRAY), shape)


def _detail(thumbnail: np.ndarray) -> np.ndarray:
    """A band-pass, which drops both the noise of compression and changes of light."""
    return (_blurred(thumbnail, 0.8) - _blurred(thumbnail, 2.5)).ravel()


def _blurred(thumbnail: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(thumbnail.astype(np.float32), (0, 0), sigma)
