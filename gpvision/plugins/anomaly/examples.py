"""Training cases for an evolved score: moving cells of normal video, and of anomalies staged in it."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from gpvision.plugins.anomaly.footage import Part, cell_means
from gpvision.plugins.anomaly.staging import KINDS, Stage
from gpvision.plugins.anomaly.tracks import CELL, Motion
from gpvision.plugins.anomaly.usual import Usual

# Takes each grey frame in turn, and gives its motion, and features with one column a moving cell.
Observer = Callable[[np.ndarray], tuple[Motion, np.ndarray]]

_EXCERPT_FRAMES = 180
_TAKE_FRAMES = 24
_MOST_NORMAL_CELLS = 6000
# A cell belongs to an actor that covers this share of it.
_LEAST_COVER = 0.3
# All abnormal cells together weigh this share of the normal ones, as one false cell is a false alarm.
_ABNORMAL_WEIGHT = 0.03
# Each take weighs the same, however large its actor, unless it gives fewer cells than this.
_FULL_TAKE = 20


class Examples(NamedTuple):
    """One row a cell."""

    features: np.ndarray
    abnormal: np.ndarray
    weights: np.ndarray


def excerpts_of(parts: list[tuple[Part, Usual]], most: int) -> list[tuple[Part, Usual]]:
    """Stretches that are short enough to hold in memory, spread evenly over the parts."""
    pieces = [
        (piece, usual) for part, usual in parts for piece in part.cut(math.ceil(len(part) / _EXCERPT_FRAMES))
    ]
    return [
        pieces[index] for index in np.linspace(0, len(pieces) - 1, min(most, len(pieces))).round().astype(int)
    ]


def make_examples(
    excerpts: Iterable[tuple[list[np.ndarray], Usual]],
    new_observer: Callable[[Usual], Observer],
    takes: int,
    rng: np.random.Generator,
) -> Examples:
    normal: list[np.ndarray] = []
    abnormal: list[np.ndarray] = []
    for greys, usual in excerpts:
        cells = np.hstack([features for _, features in map(new_observer(usual), greys)]).T
        normal.append(cells[rng.permutation(len(cells))[:_MOST_NORMAL_CELLS]])
        stage = Stage(greys, usual, rng)
        for kind in KINDS * takes:
            if actor := stage.cast(kind):
                cells = _cells_of_actor(stage.perform(actor, _TAKE_FRAMES), new_observer(usual))
                (normal if kind == "unchanged" else abnormal).append(cells)
    # Motion that is usual in every way, so that even a view in which nothing moves has normal cases.
    normal.append(np.zeros((_FULL_TAKE, normal[0].shape[1]), np.float32))
    normal_count = sum(map(len, normal))
    shares = np.array([1 / max(len(take), _FULL_TAKE) for take in abnormal]).repeat([*map(len, abnormal)])
    weights = np.concatenate((np.ones(normal_count), shares * _ABNORMAL_WEIGHT * normal_count / shares.sum()))
    return Examples(np.vstack(normal + abnormal), np.arange(len(weights)) >= normal_count, weights)


def _cells_of_actor(performance: Iterable[tuple[np.ndarray, np.ndarray]], observe: Observer) -> np.ndarray:
    cells = []
    for grey, mask in performance:
        motion, features = observe(grey)
        cells.append(features[:, cell_means(mask, CELL).flat[motion.cells] > _LEAST_COVER])
    return np.hstack(cells).T
