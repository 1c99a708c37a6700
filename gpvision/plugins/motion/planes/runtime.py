"""Compute a graph's planes, one frame after another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from gpvision.plugins.motion.planes import kernels
from gpvision.plugins.motion.planes.deciding import Decider, Decision, inputs_read
from gpvision.plugins.motion.planes.fusing import fused
from gpvision.plugins.motion.planes.graph import NEIGHBOURS, Graph, Plane
from gpvision.plugins.motion.planes.resampling import Resampler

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
        teams: Mapping[str, Decider] | None = None,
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
        self._bands_of, self._stale = Resampler(shape), False

    def __getitem__(self, name: str) -> np.ndarray:
        return self._planes[name]

    def _step(self, plane: Plane) -> tuple[Callable[..., None], Callable[[Any], Any]]:
        """A function, and the way to look up its arrays, which change places from frame to frame."""
        function: Callable[..., None]
        inputs: Sequence[str] = plane.inputs
        if plane.operation == "channel":
            function, inputs = partial(_with_constants, kernels.channel, plane.weights), [_FRAME]
        elif plane.operation in NEIGHBOURS:
            function = partial(_with_constants, kernels.neighbour, NEIGHBOURS[plane.operation])
        elif plane.operation == "map":
            function = fused(plane, self.graph)
        elif plane.operation == "decide" and plane.name in self._teams:
            team = self._teams[plane.name]
            function = Decision(self.graph, plane, team, self.shape)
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
        planes[_FRAME] = self._bands_of(frame)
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


def _with_constants(function: Callable[..., None], constants: tuple[int, ...], *arrays: np.ndarray) -> None:
    function(*arrays, *constants)
