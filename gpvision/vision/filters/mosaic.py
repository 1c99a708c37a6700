"""Small crops around a model's errors, on which a filter can be judged in a fraction of a millisecond."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gpvision.arrays import drawn_by

# A crop's side, and the rim of it that is only read.
SIDE, MARGIN = 64, 8
CELL = SIDE - 2 * MARGIN


class Mosaic(NamedTuple):
    """`crops[name]` is a stack. The other arrays have one entry for each pixel that lies in it, crop by crop."""

    crops: dict[str, np.ndarray]
    # Its index among the pixels that were given, the odds with which it was drawn, and its flat place in a stack.
    pixels: np.ndarray
    odds: np.ndarray
    places: np.ndarray

    @property
    def groups(self) -> np.ndarray:
        return self.places // SIDE**2


def mosaic_of(
    pictures: Sequence[Mapping[str, np.ndarray]],
    sites: np.ndarray,
    importance: np.ndarray,
    crops: int,
    pixels: int,
    rng: np.random.Generator,
) -> Mosaic:
    """Up to so many crops and pixels, drawn by importance. `sites` has the rows picture, row and column."""
    phase = rng.integers(CELL, size=2)
    grid = np.vstack((sites[0], (sites[1:] + phase[:, np.newaxis]) // CELL))
    shape = tuple(grid.max(axis=1) + 1)
    cell_of = np.ravel_multi_index(tuple(grid), shape)
    cells, cell_odds = drawn_by(np.bincount(cell_of, importance), crops, rng.random())
    inside = np.flatnonzero(np.isin(cell_of, cells))
    inside = inside[np.argsort(cell_of[inside], kind="stable")]
    crop_of = np.searchsorted(cells, cell_of[inside])
    kept, odds = drawn_by(importance[inside] / cell_odds[crop_of], pixels, rng.random())
    inside, crop_of = inside[kept], crop_of[kept]

    owners, *steps = np.unravel_index(cells, shape)
    corners = np.array(steps) * CELL - phase[:, np.newaxis] - MARGIN
    stacks = {
        name: np.array(
            [_crop(pictures[k][name], top, left) for k, top, left in zip(owners, *corners, strict=True)]
        )
        for name in pictures[0]
    }
    rows, columns = sites[1:, inside] - corners[:, crop_of]
    return Mosaic(stacks, inside, odds * cell_odds[crop_of], (crop_of * SIDE + rows) * SIDE + columns)


def _crop(plane: np.ndarray, top: int, left: int) -> np.ndarray:
    """Beyond an edge it repeats the nearest pixel, as filters do."""
    steps = np.arange(SIDE)
    return plane.take(top + steps, axis=0, mode="clip").take(left + steps, axis=1, mode="clip")
