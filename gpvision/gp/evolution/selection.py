"""Selection schemes, by name."""

from collections.abc import Callable

import numpy as np

from gpvision.gp.evolution.generation import Generation
from gpvision.gp.kernels.lexicase import select_by_cases
from gpvision.gp.language.registry import Registry
from gpvision.settings import Count, Settings


class SelectionSettings(Settings):
    selection: str = "tournament"
    """tournament, lexicase, or a registered scheme."""
    tournament_size: Count = 5
    """Trees in each tournament."""
    lexicase_cases: Count = 256
    """Cases that lexicase selection draws in each generation."""


Selection = Callable[[Generation, int, SelectionSettings, np.random.Generator], np.ndarray]

SELECTIONS: Registry[Selection] = Registry("selection")


def register_selection(name: str, select: Selection) -> None:
    """Add a way of choosing parents.

    Parameters
    ----------
    name : what the setting `selection` calls it.
    select : `select(generation, count, settings, rng)` returns the indices of `count` parents.
    """
    SELECTIONS.add(name, select)


def tournament(
    generation: Generation, count: int, settings: SelectionSettings, rng: np.random.Generator
) -> np.ndarray:
    """The best of `tournament_size` random trees, drawn in one step from the distribution of their best rank."""
    ranks = (1 - (1 - rng.random(count)) ** (1 / settings.tournament_size)) * len(generation.ranking)
    return generation.ranking[ranks.astype(np.int64)]


def lexicase(
    generation: Generation, count: int, settings: SelectionSettings, rng: np.random.Generator
) -> np.ndarray:
    """On a fresh sample of cases. Real errors within one median absolute deviation of the best are ties."""
    trees = generation.distinct_ranking
    errors = np.ascontiguousarray(generation.case_errors(settings.lexicase_cases, rng)[trees].T, np.float64)
    tolerances = np.zeros(len(errors))
    if not generation.scorer.fitness.classifies:
        errors = np.minimum(errors, 1e300)
        tolerances = np.median(np.abs(errors - np.median(errors, axis=1, keepdims=True)), axis=1)
    return trees[select_by_cases(errors, tolerances, count, rng.bit_generator.random_raw(1))]


register_selection("tournament", tournament)
register_selection("lexicase", lexicase)
SELECTIONS.seal()
