"""The pixels of a `decide` plane as a table: for training, and for teams that `fusing` cannot compile."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from gpvision.gp import Team
from gpvision.jit import kernel
from gpvision.vision.planes.graph import Graph, Plane
from gpvision.vision.planes.store import Store, plane_at


class StandIn(Protocol):
    """Takes a team's place, for comparison."""

    @property
    def columns_read(self) -> list[str]: ...

    def on_columns(self, columns: np.ndarray, count: int) -> np.ndarray:
        """As for a compiled team."""


Decider = Team | StandIn


class PixelReader:
    """Reads planes at the pixels that a `decide` plane asks about, into the start of a table's columns."""

    def __init__(self, graph: Graph, plane: Plane, store: Store, shape: tuple[int, int]) -> None:
        self._store, self._shape = store, plane.shape(shape)
        where, _, *inputs = plane.inputs
        depths = [graph[name].level - plane.level for name in (where, *inputs)]
        self._reads = np.column_stack((store.rows((where, *inputs)), depths))
        pixels = self._shape[0] * self._shape[1]
        self._places = np.empty((max(depths) + 1, pixels), np.uint32)
        # The odd length keeps the columns from competing for the same cache sets.
        self.columns = np.empty((max(1, len(inputs)), pixels + 80), np.float32)

    def __call__(self) -> np.ndarray:
        """Returns the pixels' flat indices."""
        count = _sample(self.columns, self._places, self._store.table, self._reads, *self._shape)
        return self._places[0, :count]


@kernel
def _sample(
    columns: np.ndarray, places: np.ndarray, table: np.ndarray, reads: np.ndarray, height: int, width: int
) -> int:
    """Each read is a plane's row in the store and how many levels down it is. The first says where to look.

    Row k of `places` gets each pixel's flat index in a plane that is k levels down.
    """
    where, depth, count = plane_at(table, reads[0, 0]), reads[0, 1], 0
    for block_y in range(len(where)):
        block_x = 0
        while block_x < where.shape[1]:
            first = block_x
            while block_x < where.shape[1] and where[block_y, np.uint32(block_x)] > 0:
                block_x += 1
            if block_x > first:
                left, run = first << depth, min(block_x << depth, width) - (first << depth)
                for y in range(block_y << depth, min((block_y + 1) << depth, height)):
                    for level in range(len(places)):
                        start, shift = np.uint32((y >> level) * -(-width >> level)), np.uint32(level)
                        for x in range(run):
                            places[level, np.uint64(count + x)] = start + (np.uint32(left + x) >> shift)
                    count += run
            block_x += 1
    for column in range(len(reads) - 1):
        values, level = plane_at(table, reads[column + 1, 0]).ravel(), reads[column + 1, 1]
        if level == 0 and count == len(values):
            for i in range(count):
                columns[column, i] = values[i]
        else:
            for i in range(count):
                columns[column, i] = values[places[level, i]]
    return count


def decision(
    graph: Graph, plane: Plane, team: Decider, store: Store, shape: tuple[int, int]
) -> Callable[[], None]:
    """A function that computes the plane, whose inputs are only those that the team reads."""
    otherwise, sample = plane.inputs[1], PixelReader(graph, plane, store, shape)
    score = (team.narrowed().compile() if isinstance(team, Team) else team).on_columns

    def decide() -> None:
        places = sample()
        np.copyto(store[plane.name], store[otherwise])
        store[plane.name].put(places, score(sample.columns, len(places)))

    return decide
