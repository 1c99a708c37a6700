"""DEAP's own functions on our trees and sets."""

import pickle
import random
from concurrent.futures import ProcessPoolExecutor
from copy import deepcopy
from multiprocessing import get_context

import numpy as np
import pytest
from deap import algorithms, base, gp, tools

from gpvision.gp import EvolutionSettings, Language, Program, Scorer, evolve
from gpvision.gp.generators import half_and_half

RNG = np.random.default_rng(0)
NAMES = ["sepal length (cm)", "sepal_length_cm", "add", "2nd"]
LANGUAGES = {
    "table": Language(["+", "/", "lt", "if", "pow", "log"], 4),
    "names": Language(["+", "*", "sin"], 4, NAMES),
    "cutouts": Language(["+", "*", "AVG", "MAX"], (5, 6), constants=(-2, 8)),
    "planes": Language(["-", "AVG", "MIN"], (2, 5, 6), ["grey", "edges"], fixed_corners=True),
}


@pytest.mark.parametrize("kind", LANGUAGES)
def test_compile_and_from_string(kind):
    language = LANGUAGES[kind]
    cases = RNG.normal(size=(5, *language.shape)).astype(np.float32)
    random.seed(0)
    for _ in range(40):
        program = Program.from_genes(language.encode(half_and_half(language.pset, 1, 3)), language)
        tree = gp.PrimitiveTree.from_string(str(program), language.pset)
        np.testing.assert_array_equal(language.encode(tree), program.genes)
        function = gp.compile(tree, language.pset)
        outputs = [function(*case) if kind == "names" else function(case) for case in cases]
        np.testing.assert_array_equal(np.float32(outputs), program(cases))


def test_mut_ephemeral_draws_new_constants():
    program = Program.parse("sub(AVG_grey(0, 0, 0, 0), 0.25)", LANGUAGES["planes"])
    random.seed(0)
    (changed,) = gp.mutEphemeral(deepcopy(program), "all")
    assert [node.name for node in changed] == [node.name for node in program]
    assert (changed.genes != program.genes).sum() >= 4
    assert pickle.loads(pickle.dumps(changed)) == changed


def test_ea_simple_goes_on_from_the_champions_in_a_process_pool():
    table = RNG.uniform(-1, 1, (100, 3))
    targets = table[:, 0] * table[:, 1] + table[:, 2] ** 2
    evolution = evolve(
        table, targets, EvolutionSettings(population=30, generations=1, hall_of_fame=30), seed=0
    )
    toolbox, hall = base.Toolbox(), tools.HallOfFame(1)
    toolbox.register("evaluate", Scorer(evolution.best.language, table, targets).evaluate)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutEphemeral, mode="one")
    random.seed(0)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        toolbox.register("map", pool.map, chunksize=30)
        algorithms.eaSimple(list(evolution.champions), toolbox, 0.8, 0.2, 8, halloffame=hall, verbose=False)
    assert hall[0].loss < evolution.best.loss
    assert hall[0].fitness.values == pytest.approx(
        (np.mean((hall[0](table) - targets) ** 2), len(hall[0])), 1e-4
    )
    hall[0].fitness.values = (0.5,)
