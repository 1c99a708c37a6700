"""Compute a graph's planes, one frame after another."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import numpy as np

from gpvision.errors import InputError
from gpvision.vision.planes.deciding import Decider, decision
from gpvision.vision.planes.fusing import can_fuse
from gpvision.vision.planes.graph import Graph, Plane
from gpvision.vision.planes.resampling import Resampler
from gpvision.vision.planes.steps import encoded, run_steps
from gpvision.vision.planes.store import Store

States = dict[str, np.ndarray]

_fuses_teams = ContextVar("fuses_teams", default=True)


@contextmanager
def interpreting_teams() -> Iterator[None]:
    """Runtimes made within give the same planes more slowly, but spare a second's compiling for a new model."""
    token = _fuses_teams.set(False)
    try:
        yield
    finally:
        _fuses_teams.reset(token)


class Runtime:
    """Computes only the planes that `outputs` need. `runtime[name]` is one of those, on the last frame.

    Without `memory`, states stay as they are given.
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
        self.graph, self.shape, teams, outputs = graph, shape, teams or {}, list(outputs)
        options: dict[str, Any] = {"settings": settings, "teams": dict(teams), "memory": memory}
        self._build = partial(Runtime, graph, outputs, shape, **options)
        reads = {name: team.columns_read for name, team in teams.items()}
        needed = graph.needed_for(outputs, reads, memory=memory)
        self._states = [plane for plane in needed if plane.operation == "state"]
        self.store = Store(needed, outputs + [each.name for each in self._states if not memory], shape)
        # The planes that outlast a frame.
        self._lasting = [*outputs, *(each.name for each in self._states)]
        self._lasting += [each.inputs[0] for each in self._states if memory]
        self._bands_of, self._stale = Resampler(shape), False
        # Last declared first, so that a chain of delays shifts without losing a link.
        handovers = [(each.name, each.inputs[0]) for each in self._states[::-1] if memory]
        self._handover = self.store.swapping(handovers)
        programs = {plane.name: plane.program for plane in needed if plane.operation == "map"}
        programs |= {
            name: team.as_program() for name, team in teams.items() if _fuses_teams.get() and can_fuse(team)
        }
        # Stretches of compiled steps, each followed by a decision that cannot be fused.
        self._stretches: list[tuple[np.ndarray, Callable[[], None]]] = []
        plain: list[Plane] = []
        for plane in needed:
            if plane.operation == "setting":
                if not settings or plane.name not in settings:
                    raise InputError(f"the graph's setting {plane.name!r} is given no value")
                self[plane.name][:] = settings[plane.name]
            elif plane.operation == "decide" and plane.name not in programs:
                decide = decision(graph, plane, teams[plane.name], self.store, shape)
                self._stretches.append((encoded(plain, programs, graph, self.store), decide))
                plain = []
            elif plane.operation != "state":
                plain.append(plane)
        self._last_stretch = encoded(plain, programs, graph, self.store)

    def __reduce__(self) -> tuple[Any, ...]:
        """The store and the steps hold addresses, so a copy is built anew and given the planes' values."""
        return self._build, (), ({name: self[name] for name in self._lasting}, self._stale)

    def __setstate__(self, state: tuple[States, bool]) -> None:
        planes, self._stale = state
        for name, values in planes.items():
            self[name][:] = values

    def __getitem__(self, name: str) -> np.ndarray:
        return self.store[name]

    def feed(self, frame: np.ndarray, states: States | None = None) -> None:
        """Compute the planes of a contiguous BGR frame of any size, from those states or else the last ones."""
        if states:
            self.set_states(states)
        self._hand_over()
        bands = self._bands_of(frame)
        for steps, decide in self._stretches:
            run_steps(steps, self.store.table, bands)
            decide()
        run_steps(self._last_stretch, self.store.table, bands)
        self._stale = True

    def _hand_over(self) -> None:
        """Give each state its source's array. The source gets the old one to overwrite, so nothing is copied."""
        if self._stale:
            self.store.table, self._stale = self.store.table.take(self._handover, axis=0), False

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
