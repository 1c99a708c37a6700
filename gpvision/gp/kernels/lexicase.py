"""Lexicase selection (Spector 2012), with the tolerances of La Cava, Spector and Danai (2016)."""

import numpy as np

from gpvision.gp.kernels.splitmix import below
from gpvision.jit import kernel


@kernel
def select_by_cases(errors: np.ndarray, tolerances: np.ndarray, count: int, state: np.ndarray) -> np.ndarray:
    """For each parent, go through the cases in a new order, keeping only the trees that are best on each.

    `errors` has one row a case and one column a tree.
    """
    cases, trees = errors.shape
    order, pool, chosen = np.arange(cases), np.empty(trees, np.int64), np.empty(count, np.int64)
    for parent in range(count):
        left = trees
        for tree in range(trees):
            pool[tree] = tree
        for step in range(cases):
            other = step + below(state, cases - step)
            order[step], order[other] = order[other], order[step]
            row, least, kept = errors[order[step]], np.inf, 0
            for place in range(left):
                least = min(least, row[pool[place]])
            for place in range(left):
                pool[kept] = pool[place]
                kept += row[pool[place]] <= least + tolerances[order[step]]
            left = kept
            if left == 1:
                break
        chosen[parent] = pool[below(state, left)]
    return chosen
