"""Evolve feature programs one after another, each for what it adds to those before it."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Annotated, Any, cast

import numpy as np
from pydantic import Field

from gpvision.gp.evolution.settings import EvolutionSettings, Generations, PopulationSize
from gpvision.harness.progress import track
from gpvision.learn.ridge import centred_targets, sequential_loss
from gpvision.settings import NonNegative, Settings
from gpvision.threads import available_threads
from gpvision.vision.filters import FILTERS
from gpvision.vision.filters.evaluator import FilterEvaluator, cost_of
from gpvision.vision.filters.trees import Call, Tree, evolve_trees, size_of, tree_of
from gpvision.vision.pictures.features.descriptors import DESCRIPTORS
from gpvision.vision.pictures.features.programs import (
    CROPPED_PROGRAM,
    SMALLEST_PROGRAM,
    Block,
    blocks_of,
    feature_set,
    halved,
    random_program,
)
from gpvision.vision.pictures.features.scaling import Scaling

MOST_FEATURES = 2048
# Most of a program's nodes are sizes, which only a point mutation changes.
_VARIATION = {
    "crossover": 0.15,
    "subtree": 0.05,
    "insert": 0.35,
    "point": 0.2,
    "point+point": 0.2,
    "hoist": 0.05,
}
# Shares of a first generation: random descriptors on the inputs, and on the planes of the programs so far.
# The rest is grown at random.
_PLAIN, _REUSED = 0.65, 0.2
_LARGEST_PROGRAM = 40
# For the ridge. With a smaller one than the data calls for, mere noise would win, as it acts like a larger one.
_PENALTIES = (0.2, 0.5, 1.2, 3.0)
_CAUTION = 0.7


class FeatureSettings(Settings):
    programs: Annotated[int, Field(ge=1, le=100)] = 20
    """Feature programs, which all classes share."""
    max_nodes: Annotated[int, Field(ge=SMALLEST_PROGRAM)] = 200
    """The most nodes that they may have in all. There is at most one program for every 10."""
    population: PopulationSize = 20
    """Programs in each generation."""
    generations: Generations = 2
    """Generations bred for each program, after the first."""
    filters: tuple[str, ...] | None = None
    """The primitives on planes; by default all that are registered."""
    descriptors: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    """The primitives that turn a plane into features; by default all that are registered."""
    parsimony: NonNegative = 0.0002
    """What each node adds to a program's loss."""
    time_charge: NonNegative = 0.00002
    """What each pass of simple arithmetic over a plane adds to it."""
    cache_mb: NonNegative = 512.0
    """Memory for the values of subtrees. Results do not depend on it."""

    def check(self) -> None:
        for name in self.filters or ():
            FILTERS[name]
        for name in self.descriptors or ():
            DESCRIPTORS[name]


class Judge:
    """Scores a program by cross-validating a ridge classifier on its features and those of the accepted ones.

    All programs' features are scaled alike, so joining them only takes the mean of their Gram matrices.
    """

    def __init__(self, codes: np.ndarray) -> None:
        self._targets, self._penalty = centred_targets(codes), _PENALTIES[1]
        self._sum, self._count = np.zeros((len(codes), len(codes)), np.float32), 0

    def loss(self, gram: np.ndarray | None) -> float:
        """A few features fit the labels by chance more easily than many do, and a search would favour them.

        A program therefore pays in proportion to its loss's standard error, which follows its Gram matrix's norm.
        """
        if gram is None:
            return np.inf
        share, (cases, classes) = 1 / (self._count + 1), self._targets.shape
        standard_error = share * np.linalg.norm(gram) / (cases * (1 + self._penalty) * (classes - 1) ** 0.5)
        return self._validated(gram, self._penalty) + _CAUTION * float(standard_error)

    def accept(self, gram: np.ndarray) -> None:
        self._penalty = min(_PENALTIES, key=partial(self._validated, gram))
        self._sum, self._count = self._sum + gram, self._count + 1

    def _validated(self, gram: np.ndarray, penalty: float) -> float:
        joint = gram + self._sum
        joint *= 1 / (self._count + 1)
        joint.flat[:: len(joint) + 1] += penalty
        return sequential_loss(joint, self._targets)


class GramEvaluator:
    """`evaluator(program)` is its features' Gram matrix, or None if they are too many, constant or not finite.

    `planes` has a stack for each input. Equal subtrees are computed once, and threads may share an evaluator.
    """

    def __init__(
        self, planes: Mapping[str, np.ndarray], most_features: int = MOST_FEATURES, cache_mb: float = 512
    ) -> None:
        self.inputs, self._most_features = list(planes), most_features
        filtered = FilterEvaluator(planes.__getitem__, cache_mb * 3 / 4, {"halve": halved})
        gram_bytes = 4 * len(planes[self.inputs[0]]) ** 2
        # A cached method would form a cycle, and keep both caches until Python's next full collection.
        computed = partial(_gram_and_length, filtered, self.inputs[0], most_features)
        self._of_block = lru_cache(int(cache_mb / 4 * 2**20 / gram_bytes))(computed)

    def __call__(self, program: Call) -> Any:
        grams, lengths = zip(*map(self._of_block, blocks_of(program)), strict=True)
        if sum(lengths) > self._most_features or any(gram is None for gram in grams):
            return None
        return grams[0] if len(grams) == 1 else sum(grams) / len(grams)


def _gram_and_length(
    planes: FilterEvaluator, first_input: str, most_features: int, block: Block
) -> tuple[np.ndarray | None, int]:
    tree = block.plane
    for _ in range(block.octaves):
        tree = Call("halve", (tree,))
    with np.errstate(all="ignore"):
        # The length is known before any filter runs.
        length = block.features(halved(planes(first_input)[:1], block.octaves)).size
        return gram_of(block.features(planes(tree))) if length <= most_features else None, length


def gram_of(features: np.ndarray) -> np.ndarray | None:
    """Of the scaled features, or None if they are constant or not finite."""
    scaling = Scaling.of(features)
    if not scaling.scale.any():
        return None
    scaled = scaling(features)
    return scaled @ scaled.T


def evolve_programs(
    grams: GramEvaluator, codes: np.ndarray, settings: FeatureSettings, rng: np.random.Generator
) -> dict[Call, np.ndarray]:
    """Each program, with its evolution's statistics. There are none if no feature varies.

    `codes` has the class of each of the evaluator's pictures.
    """
    pset = feature_set(grams.inputs, settings.filters, settings.descriptors)
    descriptors = list(DESCRIPTORS if settings.descriptors is None else settings.descriptors)
    count = max(1, min(settings.programs, settings.max_nodes // CROPPED_PROGRAM))
    # The first input is drawn as often as all the others together.
    inputs = grams.inputs + grams.inputs[:1] * (len(grams.inputs) - 2)
    judge, accepted = Judge(codes), dict[Call, np.ndarray]()

    def loss(program: Any) -> float:
        charge = settings.time_charge * cost_of(program)
        return np.inf if program in accepted else judge.loss(grams(program)) + charge

    def drawn(planes: Sequence[Tree], share: float) -> list[Call]:
        return [random_program(planes, descriptors, rng) for _ in range(int(share * settings.population))]

    with ThreadPoolExecutor(available_threads()) as pool:
        for left in track(range(count, 0, -1), "evolving features", count):
            spare = settings.max_nodes - sum(map(size_of, accepted))
            # A program may take twice its share, if that leaves the smallest size to each of the rest.
            room = min(_LARGEST_PROGRAM, 2 * spare // left, spare - SMALLEST_PROGRAM * (left - 1))
            evolving = EvolutionSettings.taken_from(
                settings, max_size=room, initial_depth=(2, 3), variation=_VARIATION, tournament_size=4
            )
            found = [block.plane for program in accepted for block in blocks_of(program)]
            start = drawn(inputs, _PLAIN) + drawn(found or inputs, _REUSED)
            evolution = evolve_trees(
                partial(pool.map, loss), pset, evolving, int(rng.integers(2**63)), start=start
            )
            if evolution.champions and np.isfinite(loss(best := cast(Call, tree_of(evolution.best)))):
                accepted[best] = evolution.statistics
                judge.accept(grams(best))
    return accepted
