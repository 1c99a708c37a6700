"""One scored generation, as selection schemes and callbacks see it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpvision.gp.evaluation.scorer import Scorer
from gpvision.gp.kernels.nsga2 import crowded_order
from gpvision.gp.language.population import Population
from gpvision.gp.program import Program


@dataclass(frozen=True, eq=False)
class Generation:
    """One scored generation, as a callback or a selection scheme sees it.

    It has its `number` and its `best` program. `losses`, `sizes` and `costs` have one entry a tree, where a cost
    is the loss with the penalties added. `ranking` lists the trees' indices by cost, best first.
    """

    number: int
    population: Population
    # A row of the fitness's values, of which the first is the loss.
    values: np.ndarray
    costs: np.ndarray
    keys: np.ndarray
    scorer: Scorer

    @cached_property
    def losses(self) -> np.ndarray:
        return self.values[:, 0]

    @property
    def sizes(self) -> np.ndarray:
        return self.population.lengths

    @cached_property
    def ranking(self) -> np.ndarray:
        """The trees' indices, best first. Equal trees are adjacent."""
        return np.lexsort((self.keys, self.costs))

    @cached_property
    def distinct_ranking(self) -> np.ndarray:
        """The ranking without repeated trees."""
        keys = self.keys[self.ranking]
        first = np.ones(len(keys), bool)
        first[1:] = keys[1:] != keys[:-1]
        return self.ranking[first]

    def survivors(self, objectives: np.ndarray, count: int, alike: float) -> tuple["Generation", np.ndarray]:
        """The `count` trees that NSGA-II keeps, which cost their place in its order, and each one's front."""
        order, fronts = crowded_order(objectives, alike)
        kept = order[:count]
        costs = np.arange(len(kept), dtype=np.float64)
        trees, values, keys = self.population.take(kept), self.values[kept], self.keys[kept]
        return Generation(self.number, trees, values, costs, keys, self.scorer), fronts[kept]

    def program(self, index: int) -> Program:
        return Program.from_genes(self.population.tree(index), self.scorer.language, self.losses[index])

    @property
    def best(self) -> Program:
        return self.program(self.ranking[0])

    def case_errors(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Every tree's error on `count` cases, drawn by weight: one row a tree."""
        weights = self.scorer.targets.weights.astype(np.float64)
        return self.scorer.case_errors(
            self.population, rng.choice(len(weights), count, p=weights / weights.sum())
        )
