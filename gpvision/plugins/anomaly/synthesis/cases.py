"""Training cases for an evolved score: moving cells of normal video, and of anomalies pasted into it."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self, TypeVar

import numpy as np

from gpvision.data.levels import spread
from gpvision.plugins.anomaly.features.extraction import FeatureExtractor
from gpvision.plugins.anomaly.features.histograms import Usual
from gpvision.plugins.anomaly.features.optical_flow import CELL
from gpvision.plugins.anomaly.preprocessing.folds import Part, cell_means
from gpvision.plugins.anomaly.synthesis.pasting import KINDS, Compositor

Tag = TypeVar("Tag")

_EXCERPT_FRAMES = 180
_TAKE_FRAMES = 24
_MOST_NORMAL_CELLS = 6000
# A cell belongs to a sprite that covers this share of it.
_LEAST_COVER = 0.3
# All abnormal cells together weigh this share of the normal ones, as one false cell is a false alarm.
_ABNORMAL_WEIGHT = 0.03
# Each take weighs the same, however large its sprite, unless it gives fewer cells than this.
_FULL_TAKE = 20


class Cells(NamedTuple):
    """The features of one excerpt, with one row a cell and one array a take."""

    normal: list[np.ndarray]
    abnormal: list[np.ndarray]


class CellCases(NamedTuple):
    """One row a cell."""

    features: np.ndarray
    abnormal: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, excerpts: list[Cells]) -> Self:
        normal = [take for cells in excerpts for take in cells.normal]
        abnormal = [take for cells in excerpts for take in cells.abnormal]
        # Motion that is usual in every way, so that even a view in which nothing moves has normal cases.
        normal.append(np.zeros((_FULL_TAKE, normal[0].shape[1]), np.float32))
        count = sum(map(len, normal))
        shares = np.array([1 / max(len(take), _FULL_TAKE) for take in abnormal]).repeat([*map(len, abnormal)])
        weights = np.concatenate((np.ones(count), shares * _ABNORMAL_WEIGHT * count / shares.sum()))
        return cls(np.vstack(normal + abnormal), np.arange(len(weights)) >= count, weights)


def excerpts_of(parts: list[tuple[Part, Tag]], most: int) -> list[tuple[Part, Tag]]:
    """Stretches that fit in memory, spread evenly over the parts. Each keeps its part's tag."""
    pieces = [
        (piece, tag) for part, tag in parts for piece in part.cut(math.ceil(len(part) / _EXCERPT_FRAMES))
    ]
    return spread(pieces, most)


def synthetic_cells(
    greys: list[np.ndarray],
    usual: Usual,
    new_extractor: Callable[[], FeatureExtractor],
    takes: int,
    rng: np.random.Generator,
) -> Cells:
    features = np.hstack([each.features(usual) for each in map(new_extractor(), greys)]).T
    cells = Cells([features[rng.permutation(len(features))[:_MOST_NORMAL_CELLS]]], [])
    compositor = Compositor(greys, usual, rng)
    for kind in KINDS * takes:
        if sprite := compositor.sprite(kind):
            take = _cells_of_sprite(compositor.paste(sprite, _TAKE_FRAMES), new_extractor(), usual)
            (cells.normal if kind == "unchanged" else cells.abnormal).append(take)
    return cells


def _cells_of_sprite(
    frames: Iterable[tuple[np.ndarray, np.ndarray]], extract: FeatureExtractor, usual: Usual
) -> np.ndarray:
    cells = []
    for grey, mask in frames:
        seen = extract(grey)
        cells.append(seen.features(usual)[:, cell_means(mask, CELL).flat[seen.motion.cells] > _LEAST_COVER])
    return np.hstack(cells).T
