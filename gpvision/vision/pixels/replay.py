"""A frame's verdict under other teams than the model's. None is compiled, since there may be hundreds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpvision.gp import Cases, Program, Team, outputs_of
from gpvision.gp.ensemble.team import clipped
from gpvision.vision.planes.deciding import Decider
from gpvision.vision.planes.graph import VERDICT, Graph, Plane
from gpvision.vision.planes.runtime import Runtime


@dataclass(frozen=True)
class Interpreted:
    """Stands in for a team in a `Runtime`."""

    narrowed: Team

    @property
    def columns_read(self) -> list[str]:
        return list(self.narrowed.language.names or ())

    def on_columns(self, columns: np.ndarray, count: int) -> np.ndarray:
        return self.narrowed(columns[:, :count].T)[:, 0] if count else np.empty(0, np.float32)


class SimilarTeams:
    """Teams with one score that share most of their `Program` objects, each of which is run once."""

    def __init__(self, teams: Sequence[Team]) -> None:
        trees: dict[tuple[Any, ...], tuple[int, Program]] = {}
        self.rows: list[list[int]] = []
        for team in teams:
            own = zip(team.programs, team.limits, strict=True)
            keyed = (((id(program), *limits), program) for program, limits in own)
            self.rows.append([trees.setdefault(key, (len(trees), program))[0] for key, program in keyed])
        self.programs = [program for _, program in trees.values()]
        self.limits = np.array([limits for _, *limits in trees], np.float32)
        self.weights = np.zeros((len(teams), len(trees)), np.float32)
        for weights, rows, team in zip(self.weights, self.rows, teams, strict=True):
            np.add.at(weights, rows, team.weights[:, 0])
        self.biases = np.array([team.bias for team in teams])

    def outputs(self, cases: Cases) -> np.ndarray:
        """One row for each distinct tree. `rows` says which are each team's."""
        return outputs_of(self.programs, self.programs[0].language, cases)

    def scores(self, cases: Cases) -> np.ndarray:
        """One row a team. They differ from `Team`'s own by rounding alone."""
        if not len(cases):
            return np.empty((len(self.biases), 0), np.float32)
        return self.weights @ clipped(self.outputs(cases), self.limits) + self.biases


class LaterPlanes:
    """The part of a graph between a decision and the verdict. The planes that it `needs` are given to it."""

    def __init__(self, graph: Graph, decision: str, teams: Mapping[str, Decider]) -> None:
        reads = {name: team.columns_read for name, team in teams.items()}
        later, needs = {decision: graph[decision]}, dict[str, None]()
        for plane in graph.needed_for([VERDICT], reads, memory=False):
            if plane.operation != "state" and later.keys() & plane.inputs:
                later[plane.name] = plane
                needs |= dict.fromkeys(name for name in plane.inputs if name not in later)
        self.decision, self.needs = decision, list(needs)
        given = [Plane(name, "state", graph[name].level, (name,)) for name in (*needs, decision)]
        self.graph = Graph([*given, *list(later.values())[1:]])
        self.teams = {name: team for name, team in teams.items() if name in later and name != decision}
        self._runtime: Runtime | None = None

    def verdicts(self, earlier: Runtime, scores: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        """For each plane of the decision's scores. `earlier` has just computed `needs`."""
        if self._runtime is None or self._runtime.shape != earlier.shape:
            self._runtime = Runtime(self.graph, [VERDICT], earlier.shape, teams=self.teams, memory=False)
        self._runtime.set_states({name: earlier[name] for name in self.needs})
        blank = np.zeros((*earlier.shape, 3), np.uint8)
        for plane in scores:
            self._runtime.feed(blank, {self.decision: plane})
            yield self._runtime[VERDICT]
