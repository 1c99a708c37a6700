"""Evolving feature programs, beside DEAP with the same operations from OpenCV, picture by picture."""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np
from deap import algorithms, base, gp, tools

from gpvision.gp import EvolutionSettings, Generation
from gpvision.harness.bench import Comparison
from gpvision.plugins.pictures.opencv_primitives import DESCRIPTORS, FILTERS, described
from gpvision.threads import one_thread
from gpvision.vision.filters.trees import evolve_trees
from gpvision.vision.pictures.features.programs import feature_set
from gpvision.vision.pictures.features.search import MOST_FEATURES, GramEvaluator, Judge, gram_of

PICTURES, SIDE, CLASSES = 200, 64, 4
POPULATION, GENERATIONS, SEEDS = 100, 20, 3
MOST_NODES, TOURNAMENT, CROSSOVER, MUTATION = 40, 5, 0.8, 0.2

# The mean size of the programs that were bred, how many were really run, and the least loss.
Result = tuple[float, int, float]


def compare() -> Iterator[Comparison]:
    """Whole evolutions with one fitness, tournament and limit on size. Each side breeds its own programs."""
    pictures, codes = textures(np.random.default_rng(0))
    bred, rates, details = SEEDS * POPULATION * (GENERATIONS + 1), [], []
    with one_thread():
        for name, evolve in (("ours", with_gpvision), ("theirs", with_deap)):
            evolve(pictures[:8], codes[:8], SEEDS)  # It warms the kernels up.
            started = time.process_time()
            sizes, runs, losses = np.transpose([evolve(pictures, codes, seed) for seed in range(SEEDS)])
            rates.append(bred / (time.process_time() - started))
            details.append(
                f"{name}: mean size {sizes.mean():.1f}, {runs.sum() / bred:.0%} of programs run, "
                f"median best loss {np.median(losses):.3f}"
            )
    case = f"gp on {PICTURES} pictures of {SIDE}x{SIDE}"
    yield Comparison(case, "deap", 1, rates[0], rates[1], "programs/s", "\n".join(details))


def textures(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Faint strokes, whose length is the class's, on noise and under uneven light."""
    codes, pictures = np.arange(PICTURES) % CLASSES, np.zeros((PICTURES, SIDE, SIDE), np.float32)
    for picture, code in zip(pictures, codes, strict=True):
        for start, angle in zip(rng.random((24 // (code + 1), 2)) * SIDE, rng.random(24) * 7, strict=False):
            end = start + 5 * (code + 1) * np.array([np.cos(angle), np.sin(angle)])
            cv2.line(picture, start.astype(int).tolist(), end.astype(int).tolist(), (0.2,))
        picture += rng.normal(0.5, 0.05, picture.shape)
        picture *= cv2.resize(rng.uniform(0.4, 1.2, (3, 3)), (SIDE, SIDE))
    return pictures, codes


def with_gpvision(pictures: np.ndarray, codes: np.ndarray, seed: int) -> Result:
    grams, judge, sizes, runs = GramEvaluator({"grey": pictures}), Judge(codes), [], []

    def losses(programs: list[Any]) -> list[float]:
        runs.extend(programs)
        return [judge.loss(grams(program)) for program in programs]

    def note(generation: Generation) -> None:
        sizes.append(generation.sizes.mean())

    settings = EvolutionSettings(
        population=POPULATION,
        generations=GENERATIONS,
        max_size=MOST_NODES,
        initial_depth=(2, 4),
        tournament_size=TOURNAMENT,
        variation={"crossover": CROSSOVER, "subtree": MUTATION},
    )
    (_, loss), *_ = evolve_trees(losses, feature_set(["grey"], FILTERS, DESCRIPTORS), settings, seed, note)
    return float(np.mean(sizes)), len(runs), loss


def with_deap(pictures: np.ndarray, codes: np.ndarray, seed: int) -> Result:
    pset, judge, toolbox = feature_set(["grey"], FILTERS, DESCRIPTORS), Judge(codes), base.Toolbox()
    pset.context |= FILTERS | {name: partial(described, each) for name, each in DESCRIPTORS.items()}

    def evaluate(tree: gp.PrimitiveTree) -> tuple[float]:
        program = gp.compile(tree, pset)
        if len(program(pictures[0])) > MOST_FEATURES:
            return (np.inf,)
        return (judge.loss(gram_of(np.array([program(picture) for picture in pictures], np.float32))),)

    limit: Callable[..., Any] = gp.staticLimit(len, MOST_NODES)
    toolbox.register("evaluate", evaluate)
    toolbox.register("select", tools.selTournament, tournsize=TOURNAMENT)
    toolbox.register("mate", limit(gp.cxOnePoint))
    toolbox.register("mutate", limit(partial(gp.mutUniform, expr=partial(_grown, depth=2), pset=pset)))
    random.seed(seed)
    population: list[_Individual] = []
    while len(population) < POPULATION:
        tree = _Individual(_grown(pset, pset.ret, random.randint(2, 4)))
        population += [tree] * (len(tree) <= MOST_NODES)
    best, sizes = tools.HallOfFame(1), tools.Statistics(len)
    sizes.register("size", np.mean)
    _, log = algorithms.eaSimple(population, toolbox, CROSSOVER, MUTATION, GENERATIONS, sizes, best, False)
    return float(np.mean(log.select("size"))), sum(log.select("nevals")), best[0].fitness.values[0]


class _Loss(base.Fitness):
    weights = (-1.0,)


class _Individual(gp.PrimitiveTree):
    def __init__(self, nodes: list[Any]) -> None:
        super().__init__(nodes)
        self.fitness = _Loss()


def _grown(pset: gp.PrimitiveSetTyped, type_: type, depth: int) -> list[Any]:
    """DEAP's own generators fail on a type that has only terminals, or only primitives."""
    calls, leaves = pset.primitives[type_], pset.terminals[type_]
    if leaves and (not calls or depth <= 0 or random.random() < 0.3):
        return [random.choice(leaves)]
    root = random.choice(calls)
    return [root, *(node for kind in root.args for node in _grown(pset, kind, depth - 1))]
