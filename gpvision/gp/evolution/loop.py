"""The generational loop."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpvision.errors import InputError
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evaluation.mixed import language_of
from gpvision.gp.evaluation.scorer import FunctionScorer, Scorer
from gpvision.gp.evolution.archive import Archive
from gpvision.gp.evolution.breeder import Breeder
from gpvision.gp.evolution.checkpoints import EvolutionState, current_checkpointer
from gpvision.gp.evolution.constants import ConstantTuner
from gpvision.gp.evolution.generation import Generation
from gpvision.gp.evolution.objectives import Objectives
from gpvision.gp.evolution.record import HISTORY_COLUMNS, Evolution
from gpvision.gp.evolution.settings import EvolutionSettings
from gpvision.gp.kernels.nsga2 import crowded_order
from gpvision.gp.language.language import Language
from gpvision.gp.language.operations import ARITHMETIC, REGIONS
from gpvision.gp.language.population import Population
from gpvision.gp.language.primitive_set import PrimitiveSets
from gpvision.jit import stopwatch

Callback = Callable[[Generation], bool | None]
Penalty = Callable[[Population], np.ndarray]
Seed = int | np.random.Generator | None

# Beyond this many columns a tree, the cache mostly holds subtrees that have died out.
KEPT_COLUMNS_PER_TREE = 32
# With tuned constants, a perfect tree is seldom the smallest one, so so many more generations look for that.
GENERATIONS_TO_SHRINK = 8
# Tuned trees whose losses differ by less than this share are most likely one formula, written in two ways.
ALIKE = 1e-3
_BEST_LOSS = HISTORY_COLUMNS.index("best_loss")


def language_for(
    settings: EvolutionSettings,
    cases: Any,
    names: Sequence[str] | None,
    pset: PrimitiveSets | Language | None,
) -> Language:
    """The language of `pset`, or else the one that `settings` ask for."""
    if pset is not None:
        return language_of(pset, cases)
    shape = Cases.of(cases).shape
    cutouts, side = len(shape) > 1, max(shape[-2:])
    default_primitives = (*ARITHMETIC, "lt", "gt", "if_", *(REGIONS if cutouts else ()))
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
    pset: PrimitiveSets | Language | None = None,
) -> Evolution:
    """Evolve trees whose outputs on `cases` match `targets`.

    Parameters
    ----------
    cases : array or Cases
        A table with one row a case, or a stack of cutouts. With `pset`, a row of its arguments for each case, of
        any types; or if it has one argument, that one's values.
    targets : array
        What each case should give. For a fitness that classifies, above 0 means positive.
    settings : EvolutionSettings, optional
        The fitness is `mse` unless set.
    weights : array, optional
        How much each case counts.
    names : sequence of str, optional
        The names of the columns or planes.
    seed : int or Generator, optional
        The same seed gives the same trees, unless `max_seconds` ends the run.
    callback : callable, optional
        Sees each `Generation`, and stops the run by returning True.
    penalty : callable, optional
        Gives a further cost for each tree of a population.
    pset : PrimitiveSetTyped, or a list of them, optional
        Your own DEAP primitive set, in place of `settings.primitives`. With ADFs, list the main set first.
    """
    settings = EvolutionSettings.taken_from(settings or EvolutionSettings())
    with stopwatch() as elapsed:
        cases = Cases.of(cases) if pset is None else cases
        scorer = Scorer(
            language_for(settings, cases, names, pset),
            cases,
            targets,
            weights,
            fitness=settings.fitness or "mse",
            threads=settings.threads,
            cache_mb=settings.cache_mb,
            kept_columns=KEPT_COLUMNS_PER_TREE * settings.population,
            precise=bool(settings.tuning_steps),
        )
        return _Search(scorer, settings, np.random.default_rng(seed), penalty).run(elapsed, callback)


def evolve_by(
    losses: Callable[[Population], np.ndarray],
    language: Language,
    settings: EvolutionSettings,
    *,
    seed: Seed = None,
    callback: Callback | None = None,
    start: Sequence[Any] = (),
) -> Evolution:
    """As `evolve`, for trees that the caller runs and scores itself. `losses` is given each distinct tree once.

    The DEAP trees of `start` join the first generation, as far as they fit.
    """
    if settings.selection == "lexicase" or set(settings.objectives) - {"loss", "size"}:
        raise InputError(
            "these trees are scored as a whole, so they allow no lexicase and no further fitness"
        )
    with stopwatch() as elapsed:
        search = _Search(FunctionScorer(language, losses), settings, np.random.default_rng(seed), None)
        assert search.state.population is not None
        for row, tree in enumerate(
            [each for each in start if len(each) <= settings.max_size][: settings.population]
        ):
            search.state.population.put(row, language.encode(tree))
        return search.run(elapsed, callback)


class _Search:
    """One evolution, and the steps of each generation."""

    def __init__(
        self, scorer: Scorer, settings: EvolutionSettings, rng: np.random.Generator, penalty: Penalty | None
    ) -> None:
        self.scorer, self.settings, self.penalty = scorer, settings, penalty
        self.objectives = Objectives(settings.objectives, self.scorer)
        tunes = settings.tuning_steps and isinstance(self.scorer.cases, Cases)
        self.tuner = ConstantTuner(self.scorer, settings.tuning_steps, rng) if tunes else None
        self.alike = ALIKE if self.tuner else 0.0
        breeder = Breeder(scorer.language, settings, rng)
        archive = Archive(scorer.language, settings.hall_of_fame, settings.max_size)
        rows = np.empty((1 + (settings.last_generation or 0), len(HISTORY_COLUMNS)))
        self.state = EvolutionState(breeder, archive, breeder.first(), rows)

    def run(self, elapsed: Callable[[], float], callback: Callback | None) -> Evolution:
        state, seconds, checkpointer = self.state, self.settings.max_seconds, current_checkpointer.get()
        checkpoint = checkpointer.resume(state) if checkpointer else lambda: None
        while state.population is not None:
            began = elapsed()
            generation = self.scored(state.population)
            stopped = callback is not None and callback(generation)
            # Another generation would take about as long as this one.
            late = seconds is not None and 2 * elapsed() - began >= seconds
            self.advance(generation, over=stopped or late or self.is_finished(generation))
            checkpoint()
        return state.archive.evolution(state.statistics.copy())

    def scored(self, population: Population) -> Generation:
        number, new = self.state.scored, self.settings.population
        if number and len(population.lengths) == new:
            new -= self.state.breeder.elites
        if self.tuner:
            self.tuner.roughly(population, new)
            rough = self._generation(number, population)
            objectives = self.objectives.of(rough)
            has_several = objectives.shape[1] > 1
            order = crowded_order(objectives, self.alike)[0] if has_several else rough.distinct_ranking
            self.tuner.finely(population, order, rough.losses, new)
        generation = self._generation(number, population)
        self.state.archive.update(generation)
        self.state.record(self._statistics(generation))
        return generation

    def _generation(self, number: int, population: Population) -> Generation:
        values, keys = self.scorer.score(population)
        settings, costs = self.settings, values[:, 0]
        if settings.relative_parsimony:
            costs = costs + self.scorer.resolution
            costs = costs * (1 + settings.relative_parsimony) ** (np.sign(costs) * population.lengths)
        costs = costs + settings.parsimony * population.lengths
        costs = costs + self.penalty(population) if self.penalty else costs
        return Generation(number, population, values, costs, keys, self.scorer)

    def is_finished(self, generation: Generation) -> bool:
        stop_at, statistics = self.settings.stop_at, self.state.statistics
        if stop_at == "perfect":
            perfect = self.scorer.fitness.perfect
            stop_at = None if perfect is None else perfect + self.scorer.resolution
            statistics = statistics[: -GENERATIONS_TO_SHRINK if self.tuner else None]
        solved = stop_at is not None and len(statistics) > 0 and statistics[-1, _BEST_LOSS] <= stop_at
        return solved or generation.number == self.settings.last_generation

    def advance(self, generation: Generation, *, over: bool) -> None:
        state, elites = self.state, None
        objectives = self.objectives.of(generation)
        if objectives.shape[1] > 1:
            generation, ranks = generation.survivors(objectives, self.settings.population, self.alike)
            elites = generation.ranking
            if over:
                state.archive.keep_tradeoffs(generation, self.objectives.of(generation), ranks == 0)
        state.population = None if over else state.breeder.next(generation, elites)

    def _statistics(self, generation: Generation) -> tuple[float, ...]:
        ranking, sizes, losses = generation.ranking, generation.sizes, generation.losses
        return (
            generation.number,
            (generation.number + 1) * self.settings.population,
            losses[ranking[0]],
            losses[ranking[len(ranking) // 2]],
            sizes[ranking[0]],
            sizes.sum() / len(sizes),
            len(generation.distinct_ranking),
        )
