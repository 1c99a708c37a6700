"""Run a graph on a picture of any size within a memory budget. Tiles overlap so far that no seam shows."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np

from gpvision.data.pictures import as_bgr
from gpvision.vision.planes.runtime import Runtime

BUDGET_BYTES = 400 * 2**20
Place = tuple[slice, slice]


class Tiler:
    """`new_runtime` takes a shape. `reach` and `coarsest` are those of the planes that it computes."""

    def __init__(self, new_runtime: Callable[[tuple[int, int]], Runtime], reach: int, coarsest: int) -> None:
        self._new_runtime, self._unit = new_runtime, 1 << coarsest
        self._margin = -(-reach // self._unit) * self._unit
        self._runtime: Runtime | None = new_runtime((self._unit, self._unit))
        # The frame and its bands take 6 bytes a pixel.
        self._most_pixels = BUDGET_BYTES / (self._runtime.store.bytes / self._unit**2 + 6)

    def __call__(
        self, picture: np.ndarray, outputs: Sequence[str]
    ) -> Iterator[tuple[Place, list[np.ndarray]]]:
        """Each tile's place in the picture, and those full-size planes there, which the next tile overwrites."""
        tiles = list(product(*self._cuts(*picture.shape[:2])))
        for rows, columns in sorted(tiles, key=lambda tile: [read.stop - read.start for read, _ in tile]):
            pixels = as_bgr(picture[rows[0], columns[0]])
            if self._runtime is None or self._runtime.shape != pixels.shape[:2]:
                self._runtime = None  # Two may not fit in the budget.
                self._runtime = self._new_runtime(pixels.shape[:2])
            self._runtime.feed(pixels)
            inner = tuple(
                slice(own.start - read.start, own.stop - read.start) for read, own in (rows, columns)
            )
            yield (rows[1], columns[1]), [self._runtime[name][inner] for name in outputs]
        if len(tiles) > 1:
            self._runtime = None  # What follows needs the memory.

    def _cuts(self, height: int, width: int) -> list[list[Place]]:
        """Of the grids whose tiles fit, the one that computes the fewest pixels twice."""
        most = [range(1, math.ceil(side / max(self._margin, 64)) + 1) for side in (height, width)]
        rows, columns = (
            [self._spans(side, count) for count in counts]
            for side, counts in zip((height, width), most, strict=True)
        )

        def burden(grid: tuple[list[Place], ...]) -> tuple[float, int]:
            lengths = [[read.stop - read.start for read, _ in spans] for spans in grid]
            return max(math.prod(map(max, lengths)), self._most_pixels), math.prod(map(sum, lengths))

        return list(min(product(rows, columns), key=burden))

    def _spans(self, side: int, count: int) -> list[Place]:
        """For each tile, the lines that it reads and those that it answers for."""
        step = -(-side // (count * self._unit)) * self._unit
        return [
            (
                slice(max(start - self._margin, 0), min(start + step + self._margin, side)),
                slice(start, min(start + step, side)),
            )
            for start in range(0, side, step)
        ]
