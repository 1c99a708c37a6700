"""What one stage learns from: the model so far, run on new crops."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from gpvision.arrays import drawn_by
from gpvision.data.class_masks import UNLABELLED
from gpvision.data.pictures import as_bgr
from gpvision.vision.segmentation.crops import Crop
from gpvision.vision.segmentation.network import Network

PIXELS = 120_000
# The deepest level of the pyramid at which filters evolve.
DEEPEST = 3
FOLDS = 3
# With too few pictures to hold some out, squares of this side take their place.
_SQUARE = 64


class Sample(NamedTuple):
    """Pixels, mostly the doubtful and the wrong ones, weighted to stand for all.

    `planes`, `sites` and `origins` are as in `FilterSearch`. `table` has some planes' values at the pixels.
    """

    planes: dict[int, list[dict[str, np.ndarray]]]
    sites: np.ndarray
    origins: np.ndarray
    ids: np.ndarray
    weights: np.ndarray
    table: dict[str, np.ndarray]

    def held_out(self, turn: int, truth: np.ndarray) -> np.ndarray | None:
        """The pixels of a third of the pictures, in turn; or None if no third leaves both classes on each side."""
        pictures, count = np.unique(self.origins, return_inverse=True)[1][self.sites[0]], len({*self.origins})
        groups = pictures if count >= FOLDS else (self.sites[1:] // _SQUARE).sum(axis=0)
        folds = (groups % FOLDS == (turn + k) % FOLDS for k in range(FOLDS))
        return next((held for held in folds if len(np.unique(2 * held + truth)) == 4), None)


def sample_of(
    network: Network, crops: list[Crop], inputs: list[str], columns: list[str], rng: np.random.Generator
) -> Sample:
    """`inputs` are kept whole, at every level, and `columns` only at the pixels."""
    levels = [{name: network.graph.at_level(name, level) for name in inputs} for level in range(DEEPEST + 1)]
    runtime_for = lru_cache(2)(
        partial(network.runtime, [*columns, *(name for each in levels for name in each.values())])
    )
    planes: dict[int, list[dict[str, np.ndarray]]] = {level: [] for level in range(DEEPEST + 1)}
    sites, ids, weights, tables = [], [], [], []
    for index, crop in enumerate(crops):
        runtime = runtime_for(crop.ids.shape)
        runtime.feed(as_bgr(crop.pixels))
        for level, names in enumerate(levels):
            planes[level].append({name: runtime[plane].copy() for name, plane in names.items()})
        importance = _importance(crop, [runtime[name] for name in network.scores])
        places, odds = drawn_by(importance.ravel(), -(-PIXELS // len(crops)), rng.random())
        sites.append([np.full(len(places), index), *np.divmod(places, crop.ids.shape[1])])
        ids.append(crop.ids.take(places))
        weights.append(crop.weight / odds)
        tables.append([runtime[name].take(places) for name in columns])
    origins, table = (
        np.array([crop.picture for crop in crops]),
        dict(zip(columns, np.hstack(tables), strict=True)),
    )
    return Sample(planes, np.hstack(sites), origins, np.concatenate(ids), np.concatenate(weights), table)


def _importance(crop: Crop, scores: list[np.ndarray]) -> np.ndarray:
    """1 where a class's score is wrong, falling as it grows surer of what is right, but never to 0."""
    margins = [np.where(crop.ids == number, score, -score) for number, score in enumerate(scores, 1)]
    square = np.square((np.minimum.reduce(margins) + 1).clip(0))
    return (crop.ids != UNLABELLED) * (1 / (1 + square * square / 8) + np.float32(0.003))
