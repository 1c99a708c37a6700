"""The `decide` operation: ask a team about some of a plane's pixels."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

import numpy as np

from gpvision.errors import InputError
from gpvision.gp import Cases, Team
from gpvision.gp.evaluator import Evaluator
from gpvision.gp.population import Population
from gpvision.plugins.motion.planes import kernels
from gpvision.plugins.motion.planes.graph import Graph, Plane


class StandIn(Protocol):
    """Takes a team's place, for comparison. It scores a table with one row a pixel."""

    reads: list[str]

    def __call__(self, table: np.ndarray) -> np.ndarray: ...


Decider = Team | StandIn


def inputs_read(team: Decider) -> list[str]:
    """The planes that a team's programs name."""
    if not isinstance(team, Team):
        return team.reads
    named = {node.name for program in team.programs for node in program}
    return [name for name in team.language.names or () if name in named]


class Sampler:
    """Reads planes at the pixels that a `decide` plane asks about, into the start of a table's columns."""

    def __init__(self, graph: Graph, plane: Plane, inputs: Sequence[str], shape: tuple[int, int]) -> None:
        self._shape = plane.shape(shape)
        self._where_depth = graph[plane.inputs[0]].level - plane.level
        depths = [graph[name].level - plane.level for name in inputs]
        pixels = self._shape[0] * self._shape[1]
        self._places = np.empty((max([1, *depths]) + 1, pixels), np.uint32)
        # The odd length keeps the columns from competing for the same cache sets.
        self.columns = np.empty((max(1, len(inputs)), pixels + 80), np.float32)
        self._reads = [(self.columns[row], self._places[depth]) for row, depth in enumerate(depths)]

    def __call__(self, where: np.ndarray, planes: Iterable[np.ndarray]) -> np.ndarray:
        """Returns the pixels' flat indices."""
        count = kernels.locate(self._places, where, self._where_depth, *self._shape)
        for (column, places), plane in zip(self._reads, planes, strict=True):
            kernels.gather(column, plane, places, count)
        return self._places[0, :count]


class Decision:
    def __init__(self, graph: Graph, plane: Plane, team: Decider, shape: tuple[int, int]) -> None:
        read = inputs_read(team)
        if not set(read) <= set(plane.inputs[2:]):
            raise InputError(f"the team of {plane.name!r} reads planes that it is not given")
        self._sample = Sampler(graph, plane, read, shape)
        self._score = _scorer(team, read, self._sample.columns)

    def __call__(
        self, out: np.ndarray, where: np.ndarray, otherwise: np.ndarray, *planes: np.ndarray
    ) -> None:
        places = self._sample(where, planes)
        kernels.scatter(out, otherwise, places, self._score(len(places)))


def _scorer(team: Decider, read: list[str], columns: np.ndarray) -> Callable[[int], np.ndarray]:
    """A function from a count to the scores of that many pixels at the start of `columns`."""
    if not isinstance(team, Team):
        return lambda count: team(columns[:, :count].T)
    program, stride = team.as_program(), columns.shape[1]
    names = team.language.names or [""] * team.language.input_count
    offsets = np.array([read.index(name) * stride if name in read else 0 for name in names])
    cases = Cases(columns.ravel(), offsets, None, stride, (len(names),))
    run = Evaluator(program.language, cases, threads=1).prepare(Population.of([program.genes]))
    return lambda count: run(count)[0]
