"""Crops of labelled pictures to learn from, drawn anew for each stage and shown in another light."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from gpvision.arrays import drawn_by
from gpvision.data.class_masks import UNLABELLED
from gpvision.data.pictures import as_bgr

SIDE = 320
_MOST_SHOWINGS = 8
# Of crops, the share that is mirrored each way. It is well under half, so a direction that matters can be learnt.
_MIRRORED = 0.3
_SHADOWED = 0.3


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
    pixels, ids = crop.pixels, crop.ids
    for mirror in (partial(cv2.flip, flipCode=0), partial(cv2.flip, flipCode=1), cv2.transpose):
        if variety and rng.random() < _MIRRORED:
            pixels, ids = mirror(pixels), mirror(ids)
    pixels = _relit(pixels, variety * rng.random(), rng)
    return crop._replace(pixels=pixels, ids=np.ascontiguousarray(ids))


def _relit(pixels: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    """With another exposure, contrast, colour and shading, and now and then a sharp shadow."""

    def factors(spread: float, *shape: int) -> np.ndarray:
        return np.exp(strength * rng.uniform(-spread, spread, shape))

    size, bands = pixels.shape[1::-1], 3 if pixels.ndim == 3 else 1
    tones = (
        255
        * factors(0.45)
        * factors(0.08, bands)
        * (np.arange(256).reshape(256, 1, 1) / 255) ** factors(0.45)
    )
    pixels = cv2.LUT(pixels, _as_bytes(tones))
    if bands == 3:
        # In 64ths, and the rest in integers, so that OpenCV rounds alike on every processor.
        saturation = round(64 * float(factors(0.25))) / 64
        pixels = cv2.addWeighted(
            pixels, saturation, as_bgr(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)), 1 - saturation, 0
        )
    shading = cv2.resize(_as_bytes(128 * factors(0.4, 4, 4)), size, interpolation=cv2.INTER_LINEAR_EXACT)
    if rng.random() < _SHADOWED:
        corners = (rng.uniform(-0.3, 1.3, (3, 2)) * size).astype(np.int32)
        shadow = cv2.fillPoly(np.full_like(shading, 128), [corners], int(_as_bytes(128 * factors(0.6))))
        shading = cv2.multiply(shading, cv2.blur(shadow, [int(rng.integers(2, 12))] * 2), scale=1 / 128)
    return cv2.multiply(pixels, cv2.merge([shading] * bands), scale=1 / 128)


def _as_bytes(values: np.ndarray) -> np.ndarray:
    return np.rint(values).clip(0, 255).astype(np.uint8)
