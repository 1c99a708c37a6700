"""Crops of labelled pictures to learn from, drawn anew for each stage and shown in another light."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from gpvision.arrays import drawn_by
from gpvision.data.class_masks import UNLABELLED

SIDE = 320
_MOST_SHOWINGS = 8
# Of crops, the share that is mirrored each way. It is well under half, so a direction that matters can be learnt.
_MIRRORED = 0.25


class Crop(NamedTuple):
    pixels: np.ndarray
    ids: np.ndarray
    # The index of its picture, and how many crops like it it stands for.
    picture: int
    weight: float


class CropSampler:
    """Large pictures are cut into pieces. Those that hold much of any class are drawn more often."""

    def __init__(self, pictures: Sequence[np.ndarray], masks: Sequence[np.ndarray]) -> None:
        self._pieces = [
            Crop(picture[place], mask[place], index, share)
            for index, (picture, mask) in enumerate(zip(pictures, masks, strict=True))
            for place, share in _places(*mask.shape)
            if (mask[place] != UNLABELLED).any()
        ]
        counts = np.array(
            [np.bincount(each.ids.ravel(), minlength=256)[:UNLABELLED] for each in self._pieces]
        )
        # The pixels of each class, by its id.
        self.counts = counts.sum(axis=0)
        self._importance = (counts / self.counts.clip(1)).sum(axis=1)
        self._mean_area = np.mean([each.ids.size for each in self._pieces])

    def draw(self, pixels: int, variety: float, rng: np.random.Generator) -> list[Crop]:
        """Crops of about that many pixels in all, by picture. Of a few pictures, each is shown several times."""
        wanted = max(1, round(pixels / self._mean_area))
        showings = min(-(-wanted // len(self._pieces)), _MOST_SHOWINGS)
        chosen, odds = drawn_by(np.repeat(self._importance, showings), wanted, rng.random())
        pieces = (self._pieces[k] for k in chosen // showings)
        return [
            _augmented(piece._replace(weight=piece.weight / chance), variety, rng)
            for piece, chance in zip(pieces, odds, strict=True)
        ]


def _places(height: int, width: int) -> Iterator[tuple[tuple[slice, slice], float]]:
    """Equal pieces that cover the picture, and the share of each that is not overlap."""
    (tops, rows), (lefts, columns) = _cuts(height), _cuts(width)
    share = height * width / (len(tops) * rows * len(lefts) * columns)
    for top, left in product(tops, lefts):
        yield (slice(top, top + rows), slice(left, left + columns)), share


def _cuts(side: int) -> tuple[list[int], int]:
    """Lengths are rounded up, so that few sizes occur."""
    count = max(1, round(side / SIDE))
    length = side if count == 1 else -(-side // (32 * count)) * 32
    return np.linspace(0, side - length, count).astype(int).tolist(), length


def _augmented(crop: Crop, variety: float, rng: np.random.Generator) -> Crop:
    """Mostly a slight change of exposure, contrast, colour and shading, and now and then a strong one."""
    pixels, ids = crop.pixels, crop.ids
    mirrors = (lambda each: cv2.flip(each, 0), lambda each: cv2.flip(each, 1), cv2.transpose)
    for mirror in mirrors:
        if variety and rng.random() < _MIRRORED:
            pixels, ids = mirror(pixels), mirror(ids)
    strength, bands = variety * rng.random() ** 2, 3 if pixels.ndim == 3 else 1
    gamma, gain = np.exp(strength * rng.uniform(-0.45, 0.45, 2))
    cast = np.exp(strength * rng.uniform(-0.08, 0.08, bands))
    table = 255 * gain * cast * (np.arange(256).reshape(256, 1, 1) / 255) ** gamma
    pixels = cv2.LUT(pixels, np.rint(table).clip(0, 255).astype(np.uint8))
    # In integers, which OpenCV rounds alike on every processor.
    knots = np.rint(128 * np.exp(strength * rng.uniform(-0.4, 0.4, (4, 4)))).clip(1, 255).astype(np.uint8)
    shading = cv2.merge([cv2.resize(knots, ids.shape[::-1], interpolation=cv2.INTER_LINEAR_EXACT)] * bands)
    return crop._replace(pixels=cv2.multiply(pixels, shading, scale=1 / 128), ids=np.ascontiguousarray(ids))
