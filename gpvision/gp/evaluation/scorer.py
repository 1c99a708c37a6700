"""From populations to losses."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpvision.errors import InputError
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evaluation.evaluator import Evaluator
from gpvision.gp.evaluation.fitness import FITNESSES, Fitness, Targets
from gpvision.gp.evaluation.mixed import cases_for, evaluator_for, language_of
from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels import tallies
from gpvision.gp.kernels.sharing import Graph, share_subtrees
from gpvision.gp.language.language import Language
from gpvision.gp.language.population import Population
from gpvision.gp.language.primitive_set import PrimitiveSets

# A fitness written in NumPy sees the outputs of as many trees at a time as fit in this.
OUTPUT_BYTES = 2**26
# The share of the targets' mean square that float32's rounding may leave in a tree that is exactly right.
_ROUNDING = 1e-13


class Scorer:
    """Scores trees on fixed cases. A tree that the last call scored is not run again.

    In a plain DEAP loop, register `scorer.evaluate` as `toolbox.evaluate` and `scorer.map` as `toolbox.map`.

    Parameters
    ----------
    language : Language, PrimitiveSetTyped, or a list of them
        What the trees are made of. With ADFs, list the main set first; an individual is then a list of trees.
    cases, targets, weights
        As for `evolve`.
    fitness : str
        A built-in or a registered measure.
    threads, cache_mb, kept_columns
        Resources, which change no result.
    precise : bool
        Whether a scaled fitness is summed in float64, which is slower and tells errors under 1e-7 apart.
    """

    def __init__(
        self,
        language: Language | PrimitiveSets,
        cases: Cases | ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        fitness: str = "mse",
        threads: int | None = None,
        cache_mb: float = 256,
        kept_columns: int = 4096,
        precise: bool = False,
    ) -> None:
        self.language = language_of(language, cases)
        self.cases, self.targets = cases_for(self.language, cases), Targets(targets, weights)
        if len(self.cases) != len(self.targets.values):
            raise InputError(f"there are {len(self.cases)} cases but {len(self.targets.values)} targets")
        self.fitness = FITNESSES[fitness]
        resources = {"threads": threads, "cache_mb": cache_mb, "kept_columns": kept_columns}
        self.evaluator = evaluator_for(self.language, self.cases, **resources)
        self._options: dict[str, Any] = resources | {"fitness": fitness, "precise": precise}
        self._known: dict[int, float | list[float]] = {}
        in_kernels = self.fitness.tally and isinstance(self.evaluator, Evaluator)
        self._tally = self._tallier(self.evaluator) if in_kernels else None
        squares = precise and self.fitness.tally is not None and not self.fitness.classifies
        # Losses that differ by less than this are equally good.
        self.resolution = _ROUNDING * (self.targets.variance + self.targets.mean**2) if squares else 0.0

    def __reduce__(self) -> tuple[Callable[..., "Scorer"], tuple[Any, ...]]:
        """The evaluator holds addresses, so a copy is built anew."""
        arguments = self.language, self.cases, self.targets.values, self.targets.weights
        return partial(Scorer, **self._options), arguments

    def for_fitness(self, fitness: str) -> "Scorer":
        build, arguments = self.__reduce__()
        return build(*arguments, fitness=fitness)

    def _tallier(self, evaluator: Evaluator) -> Callable[[Graph, np.ndarray], np.ndarray]:
        tally: Any = self.fitness.tally
        if self._options["precise"] and tally is tallies.moments:
            return evaluator.tallier(tallies.precise_moments, self.targets.values, self.targets.weights)
        centred = self.targets.values.astype(np.float64) - (self.targets.mean if self.fitness.scaled else 0.0)
        return evaluator.tallier(tally, centred, self.targets.weights)

    def score(self, population: Population, *, forget: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """Each tree's row of the fitness's values, with its loss first, and a key that equal trees share.

        Unless told otherwise, it forgets all other trees' values.
        """
        graph, roots = share_subtrees(*population, self.language.signatures)
        keys, known = graph.keys[roots], self._known
        listed = keys.tolist()
        fresh = {key: row for row, key in enumerate(listed) if key not in known}
        if fresh:
            rows = np.fromiter(fresh.values(), np.int64, len(fresh))
            with np.errstate(all="ignore"):
                losses = np.fmin(self._losses(population, rows, graph, roots), np.inf)
            known.update(zip(fresh, losses.tolist(), strict=True))
        values = [known[key] for key in listed]
        if forget:
            self._known = dict(zip(listed, values, strict=True))
        return np.array(values).reshape(len(values), -1 if values else 1), keys

    def _losses(
        self, population: Population, rows: np.ndarray, graph: Graph, roots: np.ndarray
    ) -> np.ndarray:
        if self._tally:
            return self.fitness.loss(self._tally(graph, roots[rows]), self.targets)
        batches = np.array_split(rows, min(len(rows), 1 + 4 * len(rows) * len(self.cases) // OUTPUT_BYTES))
        return np.concatenate(
            [self._of_outputs(self.evaluator.outputs(population.take(each))) for each in batches]
        )

    def _of_outputs(self, outputs: Any) -> np.ndarray:
        if not self.fitness.tally:
            return self.fitness.loss(outputs, self.targets)
        evaluator = Evaluator(Language((), len(outputs)), Cases.of(_as_numbers(outputs).T), threads=1)
        columns = Population.of([np.array([g.gene_of(g.INPUT, row)]) for row in range(len(outputs))])
        return self.fitness.loss(self._tallier(evaluator)(*evaluator.share(columns)), self.targets)

    def case_errors(self, population: Population, indices: np.ndarray) -> np.ndarray:
        """One row a tree and one column for each of the cases at `indices`."""
        outputs = evaluator_for(self.language, self.cases.take(indices), threads=1).outputs(population)
        return self.fitness.case_errors(_as_numbers(outputs), self.targets.values[indices])

    def values(self, trees: Iterable[Any]) -> np.ndarray:
        return self.score(Population.of([self.language.encode(tree) for tree in trees]))[0]

    def losses(self, trees: Iterable[Any]) -> np.ndarray:
        return self.values(trees)[:, 0]

    def evaluate(self, tree: Any) -> tuple[float, ...]:
        return tuple(self.values([tree])[0].tolist())

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        """Like the built-in `map`, but `evaluate` runs on all the trees at once."""
        # A toolbox wraps what it is given in a partial.
        if getattr(function, "func", function) == self.evaluate:
            return list(map(tuple, self.values(items).tolist()))
        return list(map(function, items))


class FunctionScorer(Scorer):
    """Takes its losses from a function, and remembers them all, as each is dear."""

    def __init__(self, language: Language, losses: Callable[[Population], np.ndarray]) -> None:
        self.language, self._function, self._known = language, losses, {}
        self.fitness, self.cases, self.resolution = Fitness(lambda losses, _: losses, perfect=None), None, 0.0

    def score(self, population: Population, *, forget: bool = False) -> tuple[np.ndarray, np.ndarray]:
        return super().score(population, forget=forget)

    def _losses(
        self, population: Population, rows: np.ndarray, graph: Graph, roots: np.ndarray
    ) -> np.ndarray:
        return self._function(population.take(rows))


def _as_numbers(outputs: Any) -> np.ndarray:
    """Only its values show whether an untyped set's tree gives numbers, as one on truths does."""
    with suppress(TypeError, ValueError):
        if (numbers := np.asarray(outputs, np.float32)).ndim == 2:
            return numbers
    raise InputError("the trees give no numbers, so only a fitness from `register_fitness` can score them")
