"""Primitive sets in the manner of DEAP's own examples. `gp.compile` is the oracle."""

import itertools
import math
import operator
import random
from functools import partial

import numpy as np
import pytest
from deap import gp

from gpvision.errors import InputError
from gpvision.gp import EvolutionSettings, Scorer, TeamSettings, evolve, evolve_team
from tests.gp.test_primitive_sets import QUICK, TABLE, arithmetic, by_deap, divide_numbers

BITS = list(itertools.product((0, 1), repeat=3))


def if_then_else(condition, then, otherwise):
    return then if condition else otherwise


def assert_runs_as_in_deap(pset, rows, targets, fitness):
    evolution = evolve(rows, targets, EvolutionSettings(fitness=fitness, **QUICK), pset=pset, seed=0)
    for program in evolution.front:
        np.testing.assert_allclose(program(rows), by_deap(program, pset, rows), rtol=1e-4, atol=1e-5)
    return evolution.best


def test_spambase_whose_types_are_an_iterator():
    pset = gp.PrimitiveSetTyped("MAIN", itertools.repeat(float, 2), bool, "IN")
    pset.addPrimitive(operator.and_, [bool, bool], bool)
    pset.addPrimitive(operator.not_, [bool], bool)
    pset.addPrimitive(divide_numbers, [float, float], float)
    pset.addPrimitive(operator.lt, [float, float], bool)
    pset.addPrimitive(if_then_else, [bool, float, float], float)
    pset.addEphemeralConstant("up_to_100", partial(random.uniform, 0, 100), float)
    pset.addTerminal(True, bool)
    is_spam = TABLE[:, 0] < TABLE[:, 1]
    best = assert_runs_as_in_deap(pset, TABLE.tolist(), is_spam, "accuracy")
    assert best.loss == 0
    assert best.language.is_numeric
    team = evolve_team(TABLE, is_spam, TeamSettings(team_size=2, **QUICK), pset=pset, seed=0)
    np.testing.assert_array_equal(team(TABLE)[:, 0] > 0, is_spam)


def test_a_multiplexer_needs_no_fitness_of_its_own():
    pset = gp.PrimitiveSet("MAIN", 3, "IN")
    for function, arity in (operator.and_, 2), (operator.xor, 2), (operator.not_, 1), (if_then_else, 3):
        pset.addPrimitive(function, arity)
    pset.addTerminal(1)
    chosen = [row[1 + row[0]] for row in BITS]
    assert assert_runs_as_in_deap(pset, BITS, chosen, "accuracy").loss == 0
    settings = EvolutionSettings(fitness="accuracy", selection="lexicase", **QUICK)
    assert evolve(BITS, chosen, settings, pset=pset, seed=0).best.loss == 0


def test_a_column_of_zeros_and_ones_among_real_ones_is_real():
    rows = [(x, int(y > 0)) for x, y in TABLE.tolist()]
    assert Scorer(arithmetic(), rows, TABLE[:, 0]).language.is_numeric


def test_one_function_or_terminal_may_serve_several_types():
    pset = gp.PrimitiveSetTyped("main", [float], float)
    pset.addPrimitive(round, [float, int], float)
    for kind in int, float:
        pset.addPrimitive(operator.add, [kind, kind], kind)
        pset.addTerminal(1, kind)
    rows = TABLE[:, :1].tolist()
    random.seed(0)
    trees = [gp.PrimitiveTree(gp.genFull(pset, 1, 3)) for _ in range(30)]
    expected = [np.abs(by_deap(tree, pset, rows) - TABLE[:, 0]).mean() for tree in trees]
    np.testing.assert_allclose(Scorer(pset, rows, TABLE[:, 0], fitness="mae").losses(trees), expected, 1e-5)
    assert_runs_as_in_deap(pset, rows, 2 * TABLE[:, 0] + 1, "mse")


def divide_whatever_happens(a, b):
    try:
        return a / b
    except:  # noqa: E722
        return 1


def log_whatever_happens(a, _):
    try:
        return math.log(a)
    except Exception:
        return 0


def remainder(a, b):
    try:
        return a % b
    except ZeroDivisionError:
        return 1


@pytest.mark.parametrize("function", [divide_whatever_happens, log_whatever_happens, remainder])
def test_a_function_that_catches_errors_keeps_its_meaning(function):
    pset = arithmetic((function, 2))
    tree = gp.PrimitiveTree.from_string(f"{function.__name__}(x, y)", pset)
    loss = Scorer(pset, TABLE, by_deap(tree, pset, TABLE.tolist())).evaluate(tree)[0]
    assert loss < 1e-12


def test_a_function_that_runs_as_given_gets_constants_as_they_are_written():
    pset = arithmetic((math.isclose, 2))
    tree = gp.PrimitiveTree.from_string("isclose(x, 0.1)", pset)
    assert Scorer(pset, [(0.1, 0.0), (0.2, 0.0)], [1, 0]).evaluate(tree) == (0,)


def test_what_a_set_cannot_do_is_refused():
    with pytest.raises(InputError, match="2 arguments, and a case has 1"):
        Scorer(arithmetic(), TABLE[:, 0], TABLE[:, 0])
    best = evolve(TABLE, TABLE[:, 0], EvolutionSettings(generations=0), pset=arithmetic((math.erf, 1))).best
    with pytest.raises(InputError, match="erf runs only in Python"):
        best.compile().on_columns(np.float32(TABLE.T))


def test_nested_calls_of_an_adf_compute_each_argument_once():
    thrice = gp.PrimitiveSet("thrice", 1)
    thrice.addPrimitive(operator.add, 2)
    main = arithmetic((math.erf, 1))
    main.addADF(thrice)
    texts = "erf(" + "thrice(" * 30 + "x" + ")" * 31, "add(ARG0, add(ARG0, ARG0))"
    trees = list(map(gp.PrimitiveTree.from_string, texts, (main, thrice)))
    scorer = Scorer([main, thrice], TABLE, np.sign(TABLE[:, 0]))
    assert scorer.evaluate(trees) == (0,)
    assert scorer.evaluate([gp.PrimitiveTree([main.mapping["erf"], *trees[0]]), trees[1]])[0] > 0
