"""The generational loop."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evaluation.scorer import Scorer
from gpvision.gp.evolution.archive import Archive
from gpvision.gp.evolution.breeder import Breeder
from gpvision.gp.evolution.checkpoints import EvolutionState, current_checkpointer
from gpvision.gp.evolution.generation import Generation
from gpvision.gp.evolution.record import HISTORY_COLUMNS, Evolution
from gpvision.gp.evolution.settings import EvolutionSettings
from gpvision.gp.language.language import Language
from gpvision.gp.language.operations import ARITHMETIC, REGIONS
from gpvision.gp.language.population import Population

Callback = Callable[[Generation], bool | None]
Penalty = Callable[[Population], np.ndarray]
Seed = int | np.random.Generator | None

# Beyond this many columns a tree, the cache mostly holds subtrees that have died out.
KEPT_COLUMNS_PER_TREE = 32


def language_for(
    settings: EvolutionSettings, shape: tuple[int, ...], names: Sequence[str] | None = None
) -> Language:
    """The language that `settings` ask for, on cases of this shape."""
    cutouts = len(shape) > 1
    default_primitives = (*ARITHMETIC, "lt", "gt", "if_", *(REGIONS if cutouts else ()))
    side = max(shape[-2:])
    default_constants = (-0.5 * side, 1.5 * side) if cutouts and not settings.fixed_corners else (-1, 1)
    return Language(
        default_primitives if settings.primitives is None else settings.primitives,
        shape,
        names,
        constants=settings.constants or default_constants,
        fixed_corners=settings.fixed_corners,
    )


def evolve(
    cases: Cases | ArrayLike,
    targets: ArrayLike,
    settings: EvolutionSettings | None = None,
    *,
    weights: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    seed: Seed = None,
    callback: Callback | None = None,
    penalty: Penalty | None = None,
) -> Evolution:
    """Evolve trees whose outputs on `cases` match `targets`; the fitness is `mse` unless set.

    `names` label the columns or planes. `callback` sees each generation, and stops the run by returning True.
    `penalty` gives a further cost for each tree of a population.
    """
    settings = EvolutionSettings.taken_from(settings or EvolutionSettings())
    cases = Cases.of(cases)
    language = language_for(settings, cases.shape, names)
    scorer = Scorer(
        language,
        cases,
        targets,
        weights,
        fitness=settings.fitness or "mse",
        threads=settings.threads,
        cache_mb=settings.cache_mb,
        kept_columns=KEPT_COLUMNS_PER_TREE * settings.population,
    )
    breeder = Breeder(language, settings, np.random.default_rng(seed))
    archive = Archive(language, settings.hall_of_fame, settings.max_size)
    statistics = np.empty((settings.generations + 1, len(HISTORY_COLUMNS)))
    state, checkpointer = (
        EvolutionState(breeder, archive, statistics, breeder.first()),
        current_checkpointer.get(),
    )
    checkpoint = checkpointer.resume(state) if checkpointer else lambda: None
    goal = scorer.fitness.perfect if settings.stop_at == "perfect" else settings.stop_at
    while state.population is not None:
        number, population = state.scored, state.population
        losses, keys = scorer.score(population)
        costs = losses + settings.parsimony * population.lengths
        generation = Generation(
            number, population, losses, costs + penalty(population) if penalty else costs, keys, scorer
        )
        archive.update(generation)
        statistics[number] = _statistics(generation)
        stopped = callback is not None and callback(generation)
        solved = goal is not None and losses[generation.ranking[0]] <= goal
        over = stopped or solved or number == settings.generations
        state.scored, state.population = number + 1, None if over else breeder.next(generation)
        checkpoint()
    return Evolution(archive.hall_of_fame(), archive.front(), statistics[: state.scored].copy())


def _statistics(generation: Generation) -> tuple[float, ...]:
    ranking, sizes, losses = generation.ranking, generation.sizes, generation.losses
    return (
        generation.number,
        (generation.number + 1) * len(ranking),
        losses[ranking[0]],
        losses[ranking[len(ranking) // 2]],
        sizes[ranking[0]],
        sizes.sum() / len(sizes),
        len(generation.distinct_ranking),
    )
