"""Many trees as the kernels hold them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpvision.gp.kernels.splicing import copy_rows


class Population(NamedTuple):
    """Tree i is `genes[i, :lengths[i]]`; the rest of its row is room to grow, and holds anything."""

    genes: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, trees: Sequence[np.ndarray]) -> "Population":
        lengths = np.array([len(tree) for tree in trees], np.int64)
        population = cls(np.empty((len(trees), lengths.max(initial=1)), np.int64), lengths)
        for row, tree in enumerate(trees):
            population.put(row, tree)
        return population

    def tree(self, row: int) -> np.ndarray:
        return self.genes[row, : self.lengths[row]]

    def put(self, row: int, tree: np.ndarray) -> None:
        self.genes[row, : len(tree)], self.lengths[row] = tree, len(tree)

    def take(self, rows: np.ndarray) -> "Population":
        """A copy of the trees at `rows`."""
        return Population(*copy_rows((self.genes, self.lengths), rows))
