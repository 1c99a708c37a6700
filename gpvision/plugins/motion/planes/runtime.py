"""Compute a graph's planes, one frame after another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from gpvision.errors import InputError
from gpvision.gp import Cases, Team
from gpvision.gp.evaluator import Evaluator
from gpvision.gp.population import Population
from gpvision.plugins.motion.planes import kernels
from gpvision.plugins.motion.planes.fusing import fused
from gpvision.plugins.motion.planes.graph import Graph, Plane
from gpvision.plugins.motion.planes.resampling import resample

States = dict[str, np.ndarray]

_FRAME = "the frame"
_KERNELS = {
    "avg": kernels.average,
    "max": kernels.highest,
    "min": kernels.lowest,
    "halve": kernels.halve,
    "double": kernels.double,
    "mean": kernels.mean,
}


def inputs_read(team: Team) -> list[str]:
    """The planes that a team's programs name."""
    named = {node.name for program in team.programs for node in program}
    return [name for name in team.language.names or () if name in named]


def at_size(frame: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A contiguous BGR frame at a working size."""
    if frame.shape[:2] == shape:
        return frame
    resampled = np.empty((*shape, 3), np.uint8)
    resample(resampled, frame)
    return resampled


class Runtime:
    """Computes only the planes that `outputs` need. `runtime[name]` is a plane of the last frame.

    A `decide` plane without a team is its fallback everywhere. Without `memory`, states stay as they are given.
    """

    def __init__(
        self,
        graph: Graph,
        outputs: Iterable[str],
        shape: tuple[int, int],
        *,
        settings: Mapping[str, float] | None = None,
        teams: Mapping[str, Team] | None = None,
        memory: bool = True,
    ) -> None:
        self.graph, self.shape, self._teams = graph, shape, teams or {}
        reads = {name: inputs_read(team) for name, team in self._teams.items()}
        needed = graph.needed_for(outputs, reads, memory=memory)
        self._planes = {plane.name: np.zeros(plane.shape(shape), np.float32) for plane in needed}
        for plane in needed:
            if plane.operation == "setting":
                self[plane.name][:] = (settings or {})[plane.name]
        self._states = [plane for plane in needed if plane.operation == "state"]
        # Last declared first, so that a chain of delays shifts without losing a link.
        self._handovers = [(plane.name, plane.inputs[0]) for plane in reversed(self._states) if memory]
        self._steps = [self._step(plane) for plane in needed if plane.operation not in ("state", "setting")]
        self._stale = False

    def __getitem__(self, name: str) -> np.ndarray:
        return self._planes[name]

    def _step(self, plane: Plane) -> tuple[Callable[..., None], Callable[[Any], Any]]:
        """A function, and the way to look up its arrays, which change places from frame to frame."""
        function: Callable[..., None]
        inputs: Sequence[str] = plane.inputs
        if plane.operation == "channel":
            function, inputs = partial(_channel, plane.weights), [_FRAME]
        elif plane.operation == "map":
            function = fused(plane, self.graph)
        elif plane.operation == "decide" and plane.name in self._teams:
            team = self._teams[plane.name]
            function = _Decision(self.graph, plane, team, self.shape)
            inputs = [*plane.inputs[:2], *inputs_read(team)]
        elif plane.operation == "decide":
            function, inputs = np.copyto, plane.inputs[1:2]
        else:
            function = _KERNELS[plane.operation]
        return function, itemgetter(plane.name, *inputs)

    def feed(self, frame: np.ndarray) -> None:
        """Compute the planes of a contiguous BGR frame of any size."""
        self._hand_over()
        planes = self._planes
        planes[_FRAME] = at_size(frame, self.shape)
        for function, arrays in self._steps:
            function(*arrays(planes))
        self._stale = True

    def _hand_over(self) -> None:
        """Give each state its source's array. The source gets the old one to overwrite, so nothing is copied."""
        if self._stale:
            planes, self._stale = self._planes, False
            for state, source in self._handovers:
                planes[state], planes[source] = planes[source], planes[state]

    def states(self) -> States:
        """A copy of what the next frame will meet. The last frame's other planes are invalid afterwards."""
        self._hand_over()
        return {plane.name: self[plane.name].copy() for plane in self._states}

    def set_states(self, states: Mapping[str, np.ndarray]) -> None:
        """Replace those of the given states that are in use."""
        self._hand_over()
        for plane in self._states:
            if plane.name in states:
                self[plane.name][:] = states[plane.name]


def _channel(weights: tuple[int, ...], out: np.ndarray, frame: np.ndarray) -> None:
    kernels.channel(out, frame, *weights)


class Sampler:
    """Reads planes at the pixels that a `decide` plane asks its team about, into a table's columns."""

    def __init__(self, graph: Graph, plane: Plane, inputs: Sequence[str], shape: tuple[int, int]) -> None:
        self._shape = plane.shape(shape)
        self._where_depth = graph[plane.inputs[0]].level - plane.level
        depths = [graph[name].level - plane.level for name in inputs]
        pixels = self._shape[0] * self._shape[1]
        self._places = np.empty((max([1, *depths]) + 1, pixels), np.uint32)
        # The odd length keeps the columns from competing for the same cache sets.
        self.columns = np.empty((max(1, len(inputs)), pixels + 80), np.float32)
        self._reads = [
            (column, self._places[depth]) for column, depth in zip(self.columns, depths, strict=False)
        ]

    def __call__(self, where: np.ndarray, planes: Iterable[np.ndarray]) -> np.ndarray:
        """Fill the start of each column, and return the pixels' flat indices."""
        count = kernels.locate(self._places, where, self._where_depth, *self._shape)
        for (column, places), plane in zip(self._reads, planes, strict=True):
            kernels.gather(column, plane, places, count)
        return self._places[0, :count]


class _Decision:
    def __init__(self, graph: Graph, plane: Plane, team: Team, shape: tuple[int, int]) -> None:
        read, program = inputs_read(team), team.as_program()
        if not set(read) <= set(plane.inputs[2:]) or team.language.names is None:
            raise InputError(f"the team of {plane.name!r} reads planes that it is not given")
        self._sample = Sampler(graph, plane, read, shape)
        stride = self._sample.columns.shape[1]
        offsets = np.array([read.index(name) * stride if name in read else 0 for name in team.language.names])
        cases = Cases(self._sample.columns.ravel(), offsets, None, stride, team.language.shape)
        self._score = Evaluator(program.language, cases, threads=1).prepare(Population.of([program.genes]))

    def __call__(
        self, out: np.ndarray, where: np.ndarray, otherwise: np.ndarray, *planes: np.ndarray
    ) -> None:
        places = self._sample(where, planes)
        kernels.scatter(out, otherwise, places, self._score(len(places))[0])
