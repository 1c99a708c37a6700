"""NSGA-II's order of survival: by Pareto front, and within one by crowding distance (Deb et al. 2002)."""

import numpy as np

from gpvision.jit import kernel


@kernel
def pareto_ranks(objectives: np.ndarray) -> np.ndarray:
    """Each row's front, from 0. The rows must be in lexicographic order, so that only earlier ones can dominate.

    A row that equals an earlier one counts as dominated by it, which keeps clones from filling a front.
    """
    ranks, previous = np.empty(len(objectives), np.int64), np.empty(len(objectives), np.int64)
    last_of_front, fronts = np.full(len(objectives) + 1, -1), 0
    for row in range(len(objectives)):
        # Whatever a front dominates, all the better fronts do too.
        low, high = 0, fronts
        while low < high:
            middle = (low + high) // 2
            member = last_of_front[middle]
            while member >= 0 and not _covers(objectives, member, row):
                # With two objectives, the last member is the only one that can dominate.
                member = previous[member] if objectives.shape[1] > 2 else -1
            low, high = (middle + 1, high) if member >= 0 else (low, middle)
        ranks[row], previous[row], last_of_front[low], fronts = (
            low,
            last_of_front[low],
            row,
            max(fronts, low + 1),
        )
    return ranks


@kernel
def _covers(objectives: np.ndarray, one: int, other: int) -> bool:
    column = 0
    while column < objectives.shape[1] and objectives[one, column] <= objectives[other, column]:
        column += 1
    return column == objectives.shape[1]


def crowded_order(objectives: np.ndarray, alike: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """The rows' indices, best first, and each row's front. Lower objectives are better.

    Of rows whose first objectives differ by less than about the share `alike`, all but the best come last.
    """
    order, ranks = np.lexsort(objectives.T[::-1]), np.empty(len(objectives), np.int64)
    ranks[order] = pareto_ranks(objectives[order])
    distances = np.zeros(len(objectives))
    for column in np.clip(objectives, -1e300, 1e300).T:
        order = np.lexsort((column, ranks))
        values, fronts = column[order], ranks[order]
        starts = np.flatnonzero(np.diff(fronts, prepend=-1))
        ends = np.append(starts[1:], len(order)) - 1
        spans = np.maximum(values[ends] - values[starts], 1e-300)[fronts]
        gaps = np.zeros(len(order))
        gaps[1:-1] = np.clip(values[2:] - values[:-2], 0, spans[1:-1]) / spans[1:-1]
        gaps[starts] = gaps[ends] = np.inf
        distances[order] += gaps
    order = np.lexsort((-distances, ranks))
    if alike:
        with np.errstate(all="ignore"):
            bins = np.floor(np.log(np.abs(objectives[order, 0])) / alike)
        repeats = np.ones(len(order), bool)
        repeats[np.unique(bins, return_index=True)[1]] = False
        order = order[np.argsort(repeats & (ranks[order] > 0), kind="stable")]
    return order, ranks
