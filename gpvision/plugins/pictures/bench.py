"""Evolving feature programs, beside DEAP with the same operations from OpenCV, picture by picture."""

import random
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np
from deap import algorithms, base, gp, tools
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import minmax_scale
from sklearn.svm import LinearSVC

from gpvision.gp import EvolutionSettings, Generation
from gpvision.harness.bench import Comparison
from gpvision.plugins.pictures.opencv_primitives import DESCRIPTORS, FILTERS, described
from gpvision.threads import one_thread
from gpvision.vision.filters.trees import evolve_trees
from gpvision.vision.pictures.features.programs import feature_set
from gpvision.vision.pictures.features.search import MOST_FEATURES, GramEvaluator, Judge, gram_of

PICTURES, SIDE, CLASSES = 200, 64, 4
POPULATION, GENERATIONS, SEEDS = 100, 20, 2
MOST_NODES, TOURNAMENT, CROSSOVER, MUTATION = 40, 5, 0.8, 0.2

# The mean size of the programs that were bred, how many were really run, and the least loss.
Result = tuple[float, int, float]


def compare() -> Iterator[Comparison]:
    """Whole evolutions with one tournament and one limit on size. Each side breeds its own programs.

    DEAP runs twice: with the literature's fitness, and with ours, so that only the image operations differ.
    """
    pictures, codes = textures(np.random.default_rng(0))

    def measured(name: str, evolve: Callable[..., Result], seeds: int, generations: int) -> tuple[float, str]:
        evolve(pictures[:20], codes[:20], seeds, generations // 4)  # It warms the kernels up.
        started, bred = time.process_time(), seeds * POPULATION * (generations + 1)
        sizes, runs, losses = np.transpose(
            [evolve(pictures, codes, seed, generations) for seed in range(seeds)]
        )
        facts = f"mean size {sizes.mean():.1f}, {runs.sum() / bred:.0%} run, best loss {losses.mean():.3f}"
        return bred / (time.process_time() - started), f"{name}: {bred:,} programs, {facts}"

    with one_thread():
        ours, our_detail = measured("ours", with_gpvision, SEEDS, GENERATIONS)
        peers = {
            "DEAP with a cross-validated SVM": measured(
                "theirs", partial(with_deap, _svm_error), 1, GENERATIONS // 4
            ),
            "DEAP with our fitness": measured("theirs", partial(with_deap, _our_loss), SEEDS, GENERATIONS),
        }
    for name, (theirs, detail) in peers.items():
        case = f"gp on {PICTURES} pictures of {SIDE}x{SIDE}, {name}"
        yield Comparison(case, "deap", 1, ours, theirs, "programs/s", f"{our_detail}\n{detail}")


def _svm_error(features: np.ndarray, codes: np.ndarray) -> float:
    """As Bi, Xue and Zhang score a program: five folds of a linear SVM on features that are scaled to 0–1."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return 1 - cross_val_score(LinearSVC(random_state=0), minmax_scale(features), codes, cv=5).mean()


def _our_loss(features: np.ndarray, codes: np.ndarray) -> float:
    return Judge(codes).loss(gram_of(features))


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


def with_gpvision(pictures: np.ndarray, codes: np.ndarray, seed: int, generations: int) -> Result:
    grams, judge, sizes, runs = GramEvaluator({"grey": pictures}), Judge(codes), [], []

    def losses(programs: list[Any]) -> list[float]:
        runs.extend(programs)
        return [judge.loss(grams(program)) for program in programs]

    def note(generation: Generation) -> None:
        sizes.append(generation.sizes.mean())

    settings = EvolutionSettings(
        population=POPULATION,
        generations=generations,
        max_size=MOST_NODES,
        initial_depth=(2, 4),
        tournament_size=TOURNAMENT,
        variation={"crossover": CROSSOVER, "subtree": MUTATION},
    )
    evolution = evolve_trees(losses, feature_set(["grey"], FILTERS, DESCRIPTORS), settings, seed, note)
    return float(np.mean(sizes)), len(runs), evolution.best.fitness.values[0]


def with_deap(
    loss: Callable[..., float], pictures: np.ndarray, codes: np.ndarray, seed: int, generations: int
) -> Result:
    pset, toolbox = feature_set(["grey"], FILTERS, DESCRIPTORS), base.Toolbox()
    pset.context |= FILTERS | {name: partial(described, each) for name, each in DESCRIPTORS.items()}

    def evaluate(tree: gp.PrimitiveTree) -> tuple[float]:
        program = gp.compile(tree, pset)
        if len(program(pictures[0])) > MOST_FEATURES:
            return (np.inf,)
        return (loss(np.array([program(picture) for picture in pictures], np.float32), codes),)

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
    _, log = algorithms.eaSimple(population, toolbox, CROSSOVER, MUTATION, generations, sizes, best, False)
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
