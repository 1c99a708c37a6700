"""From populations to losses."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from deap import gp
from numpy.typing import ArrayLike

from gpvision.errors import InputError
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evaluation.evaluator import Evaluator
from gpvision.gp.evaluation.fitness import FITNESSES, Targets
from gpvision.gp.kernels.sharing import Graph
from gpvision.gp.language.language import Language
from gpvision.gp.language.population import Population

# A fitness written in NumPy sees the outputs of as many trees at a time as fit in this.
OUTPUT_BYTES = 2**26


class Scorer:
    """Scores trees on fixed cases. A tree that the last call scored is not run again.

    In a plain DEAP loop, register `scorer.evaluate` as `toolbox.evaluate` and `scorer.map` as `toolbox.map`.
    """

    def __init__(
        self,
        language: Language,
        cases: Cases | ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        fitness: str = "mse",
        threads: int | None = None,
        cache_mb: float = 256,
        kept_columns: int = 4096,
    ) -> None:
        self.language, self.cases, self.targets = language, Cases.of(cases), Targets(targets, weights)
        if len(self.cases) != len(self.targets.values):
            raise InputError(f"there are {len(self.cases)} cases but {len(self.targets.values)} targets")
        self.fitness = FITNESSES[fitness]
        self.evaluator = Evaluator(
            language, self.cases, threads=threads, cache_mb=cache_mb, kept_columns=kept_columns
        )
        self._known: dict[int, float] = {}
        if self.fitness.tally:
            offset = self.targets.mean if self.fitness.scaled else 0.0
            centred = self.targets.values.astype(np.float64) - offset
            self._tally = self.evaluator.tallier(self.fitness.tally, centred, self.targets.weights)

    def score(self, population: Population) -> tuple[np.ndarray, np.ndarray]:
        """Each tree's loss, and a key that equal trees share."""
        graph, roots = self.evaluator.share(population)
        keys, known = graph.keys[roots], self._known
        listed = keys.tolist()
        fresh = {key: row for row, key in enumerate(listed) if key not in known}
        if fresh:
            rows = np.fromiter(fresh.values(), np.int64, len(fresh))
            with np.errstate(all="ignore"):
                losses = np.fmin(self._losses(population, rows, graph, roots), np.inf)
            known.update(zip(fresh, losses.tolist(), strict=True))
        self._known = {key: known[key] for key in listed}
        return np.array([known[key] for key in listed]), keys

    def _losses(
        self, population: Population, rows: np.ndarray, graph: Graph, roots: np.ndarray
    ) -> np.ndarray:
        if self.fitness.tally:
            return self.fitness.loss(self._tally(graph, roots[rows]), self.targets)
        batches = np.array_split(rows, min(len(rows), 1 + 4 * len(rows) * len(self.cases) // OUTPUT_BYTES))
        outputs = (self.evaluator.outputs(population.take(batch)) for batch in batches)
        return np.concatenate([self.fitness.loss(batch, self.targets) for batch in outputs])

    def case_errors(self, population: Population, indices: np.ndarray) -> np.ndarray:
        """One row a tree and one column for each of the cases at `indices`."""
        outputs = Evaluator(self.language, self.cases.take(indices), threads=1).outputs(population)
        return self.fitness.case_errors(outputs, self.targets.values[indices])

    def losses(self, trees: Iterable[gp.PrimitiveTree]) -> np.ndarray:
        return self.score(Population.of([self.language.encode(tree) for tree in trees]))[0]

    def evaluate(self, tree: gp.PrimitiveTree) -> tuple[float]:
        return (float(self.losses([tree])[0]),)

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        """Like the built-in `map`, but `evaluate` runs on all the trees at once."""
        # A toolbox wraps what it is given in a partial.
        if getattr(function, "func", function) == self.evaluate:
            return [(loss,) for loss in self.losses(items).tolist()]
        return list(map(function, items))
