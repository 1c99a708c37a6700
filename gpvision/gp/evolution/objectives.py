"""What an evolution minimises. With more than one objective, NSGA-II chooses which trees survive."""

from collections.abc import Sequence

import numpy as np

from gpvision.errors import unknown
from gpvision.gp.evaluation.fitness import FITNESSES
from gpvision.gp.evaluation.scorer import Scorer
from gpvision.gp.evolution.generation import Generation
from gpvision.gp.kernels import genes as g

OWN = ("loss", "size", "cost")


def require_objective(name: str) -> None:
    if name not in OWN and name not in FITNESSES:
        raise unknown("objective", name, [*OWN, *FITNESSES])


class Objectives:
    def __init__(self, names: Sequence[str], scorer: Scorer) -> None:
        self._names = names
        self._scorers = {name: scorer.for_fitness(name) for name in names if name not in OWN}
        operations = scorer.language.operations
        self._costs = np.array([0.0] * g.FIRST_PRIMITIVE + [each.primitive.cost for each in operations])

    def of(self, generation: Generation) -> np.ndarray:
        """One row a tree. A fitness with several values fills several columns."""
        if self._names == ("loss",):
            return generation.values
        return np.column_stack([self._column(name, generation) for name in self._names])

    def _column(self, name: str, generation: Generation) -> np.ndarray:
        genes, lengths = generation.population
        match name:
            case "loss":
                return generation.values
            case "size":
                return lengths
            case "cost":
                in_tree = np.arange(genes.shape[1]) < lengths[:, np.newaxis]
                return self._costs.take(g.opcode_of(genes), mode="clip").sum(axis=1, where=in_tree)
        return self._scorers[name].score(generation.population)[0]
