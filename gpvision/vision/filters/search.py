"""Evolve the filters that best explain a model's errors, for any task that decides pixels.

Evolution runs on mosaics, at one level of the pyramid each. Its winners are then run on the whole pictures, where
luck on a mosaic counts for nothing, and chosen one by one for what they add to those before them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from gpvision.arrays import drawn_by
from gpvision.gp import EvolutionSettings
from gpvision.gp.evolution.settings import PopulationSize
from gpvision.settings import Natural, NonNegative, Settings
from gpvision.vision.filters.evaluator import FilterEvaluator, cost_of, reach_of
from gpvision.vision.filters.gain import Errors, NewtonGain
from gpvision.vision.filters.mosaic import mosaic_of
from gpvision.vision.filters.primitives import BUILT_IN, FILTERS, PLANE
from gpvision.vision.filters.trees import Call, Tree, evolve_trees, filter_set, neighbours, size_of, tree_of
from gpvision.vision.planes.kernels import double

MOSAIC_CROPS, MOSAIC_PIXELS, MOSAIC_PLANES = 20, 8000, 12
# The evolutions on one mosaic, and how often a winner's leaves are each tried at their next values.
EVOLUTIONS, POLISHES = 3, 2
CHOICE_PIXELS = 40_000
_NODE_PRICE, _LEAST_GAIN = 0.01, 1e-4
_FEWEST_PICTURES = 4


class FilterSettings(Settings):
    filters: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    """The primitives on planes, by name. By default all the built-in ones."""
    filter_population: PopulationSize = 60
    """Trees in each generation of an evolution of filters."""
    filter_generations: Natural = 5
    """Generations of one such evolution. Each starts from the best trees of those before it."""
    filter_size: Annotated[int, Field(ge=1, le=60)] = 15
    """The most nodes in a filter, counting its sizes and angles."""
    filter_price: NonNegative = 0.008
    """The share of its gain that a filter pays for each pass over a plane. More gives a faster model."""

    def check(self) -> None:
        super().check()
        for name in self.filters or ():
            FILTERS[name]


class Filter(NamedTuple):
    """A tree that works on planes that were halved `level` times."""

    tree: Tree
    level: int

    @property
    def cost(self) -> float:
        return cost_of(self.tree) * 4.0**-self.level


@dataclass(frozen=True)
class FilterSearch:
    """`planes[level][k]` has picture k's inputs by name, down to the deepest level in use.

    `sites` has a column for each of the pixels that errors are given for: its picture, its row and its column.
    `origins` says for each picture which photo it is a crop of. Both rise.
    """

    settings: FilterSettings
    planes: Mapping[int, Sequence[Mapping[str, np.ndarray]]]
    sites: np.ndarray
    origins: np.ndarray

    def evolve(
        self,
        errors: Errors,
        level: int,
        room: Mapping[str, float],
        start: Sequence[Tree],
        rng: np.random.Generator,
    ) -> Iterator[Filter]:
        """The winners of a few evolutions, each on the errors that the earlier ones leave.

        `room` has the inputs, each with how far a tree may read from it, in pixels of that level.
        """
        sites = self.sites >> np.array([[0], [level], [level]])
        mosaic = mosaic_of(self.planes[level], sites, errors.importance, MOSAIC_CROPS, MOSAIC_PIXELS, rng)
        gain = NewtonGain(errors.take(mosaic.pixels, mosaic.odds, MOSAIC_PLANES), mosaic.groups)
        evaluator, losses = FilterEvaluator(mosaic.crops.__getitem__, cache_mb=64), dict[Tree, float]()

        @cache
        def values(tree: Tree) -> np.ndarray:
            return evaluator(tree).take(mosaic.places)

        @cache
        def share(tree: Tree) -> float:
            return self._share(Filter(tree, level)) * (reach_of(tree, lambda name: -room[name]) <= 0)

        def loss(tree: Tree) -> float:
            if tree not in losses:
                losses[tree] = share(tree) and -share(tree) * gain(values(tree))
            return losses[tree]

        settings, pset = self._evolution_settings(), filter_set(list(room), self.settings.filters)
        # The last input, a model's map, is the one most worth filtering.
        pset.terminals[PLANE] += pset.terminals[PLANE][-1:] * (len(room) // 3)
        # A small random population would miss most primitives, so each is tried once.
        start = [*start, *self._each_primitive_on(list(room)[-1:] if start else list(room), rng)]
        for _ in range(EVOLUTIONS):
            start = sorted(dict.fromkeys(start), key=loss)[: settings.population // 2]
            evolution = evolve_trees(lambda trees: map(loss, trees), pset, settings, rng, start=start)
            winners = list(map(tree_of, evolution.champions))
            best = winners[0]
            for _ in range(POLISHES):
                best = min([best, *neighbours(best, list(room))], key=loss)
            yield from (Filter(tree, level) for tree in dict.fromkeys([best, *winners]) if share(tree))
            gain.learn(values(best))
            start = sorted(losses, key=loss)[: 3 * settings.population]
            losses.clear()

    def values(self, filters: Sequence[Filter], picture: int) -> np.ndarray:
        """One row a filter, at one picture's sites."""
        rows, columns = self.sites[1:, self.sites[0] == picture]
        planes = {level: each[picture] for level, each in self.planes.items()}
        table = np.empty((len(filters), len(rows)), np.float32)
        for level, own in planes.items():
            evaluator = FilterEvaluator(lambda name, own=own: own[name][np.newaxis], cache_mb=16)  # type: ignore[misc]
            for k in (k for k, each in enumerate(filters) if each.level == level):
                plane = evaluator(filters[k].tree)[0]
                for finer in range(level - 1, -1, -1):
                    plane, coarse = np.empty_like(next(iter(planes[finer].values()))), plane
                    double(plane, coarse)
                table[k] = plane[rows, columns]
        return table

    def ranked(
        self,
        errors: Errors,
        filters: Sequence[Filter],
        values: np.ndarray,
        fits: Callable[[int], bool],
        rng: np.random.Generator,
    ) -> Iterator[int]:
        """Indices of `filters`, each the best beside those before it, while one `fits` and is worth having."""
        pixels, odds = drawn_by(errors.importance, CHOICE_PIXELS, rng.random())
        has_enough = len(np.unique(self.origins)) >= _FEWEST_PICTURES
        groups = self.sites[0, pixels]
        gain = NewtonGain(errors.take(pixels, odds), self.origins[groups] if has_enough else groups)
        values, worth = values.take(pixels, axis=1), dict.fromkeys(range(len(filters)), np.inf)
        while worth := {k: each for k, each in worth.items() if fits(k)}:
            # A filter seldom gains from another's being chosen, so only the leaders are judged again.
            judged = set()
            while (best := max(worth, key=worth.__getitem__)) not in judged:
                worth[best] = gain(values[best]) * self._share(filters[best])
                judged.add(best)
            if not worth.pop(best) >= _LEAST_GAIN:
                return
            yield best
            gain.learn(values[best])

    def _each_primitive_on(self, inputs: Sequence[str], rng: np.random.Generator) -> Iterator[Call]:
        """Those that take one plane, with random parameters."""
        for name, plane in product(self.settings.filters or BUILT_IN, inputs):
            choices = [getattr(kind, "values", [plane]) for kind in FILTERS[name].arguments]
            if FILTERS[name].arguments.count(PLANE) == 1:
                yield Call(name, tuple(each[rng.integers(len(each))] for each in choices))

    def _share(self, candidate: Filter) -> float:
        """What is left of its gain once it has paid for its time and its nodes."""
        return 1 / (1 + self.settings.filter_price * candidate.cost + _NODE_PRICE * size_of(candidate.tree))

    def _evolution_settings(self) -> EvolutionSettings:
        return EvolutionSettings(
            population=self.settings.filter_population,
            generations=self.settings.filter_generations,
            max_size=self.settings.filter_size,
            initial_depth=(1, 2),
            tournament_size=4,
            elitism=0.06,
            parsimony=0,
            hall_of_fame=2,
        )
