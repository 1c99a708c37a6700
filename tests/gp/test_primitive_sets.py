"""A user's own DEAP primitive sets. `gp.compile` is the oracle."""

import math
import operator
import pickle
import random
from functools import partial

import numpy as np
import pytest
from deap import gp

from gpvision.errors import InputError
from gpvision.gp import EvolutionSettings, Scorer, TeamSettings, evolve, evolve_team, register_fitness
from gpvision.gp.export import python
from gpvision.gp.language.primitives import PythonPrimitive
from gpvision.gp.simplify import simplify

RNG = np.random.default_rng(0)
TABLE = RNG.integers(-8, 9, (200, 2)) / 4
QUICK = {"population": 80, "generations": 15}


def divide_arrays(left, right):
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient = np.divide(left, right)
        if isinstance(quotient, np.ndarray):
            quotient[~np.isfinite(quotient)] = 1
        elif not np.isfinite(quotient):
            quotient = 1
    return quotient


def divide_numbers(left, right):
    try:
        return left / right
    except ZeroDivisionError:
        return 7


def leaky(a):
    return a if a > 0 else a / 8


def gamma_of(a):
    return math.gamma(1 + abs(a) % 3)


def arithmetic(*extra):
    pset = gp.PrimitiveSet("main", 2)
    pset.renameArguments(ARG0="x", ARG1="y")
    for function, arity in ((operator.add, 2), (operator.mul, 2), *extra):
        pset.addPrimitive(function, arity)
    pset.addEphemeralConstant("whole", partial(random.randint, -2, 2))
    pset.addTerminal(0.5, "half")
    return pset


def by_deap(tree, pset, rows):
    function = gp.compile(tree, pset)
    return [function(*row) for row in rows]


@pytest.mark.parametrize(
    ("function", "arity", "in_kernels"),
    [
        (divide_arrays, 2, True),
        (divide_numbers, 2, True),
        (leaky, 1, True),
        (math.cos, 1, True),
        (np.hypot, 2, True),
        (gamma_of, 1, False),
    ],
)
def test_a_users_function_means_what_it_does_in_deap(function, arity, in_kernels):
    pset = arithmetic((function, arity))
    scorer = Scorer(pset, TABLE, TABLE[:, 0], fitness="mae")
    assert scorer.language.is_numeric == in_kernels
    random.seed(0)
    trees = [gp.PrimitiveTree(gp.genHalfAndHalf(pset, 0, 2)) for _ in range(60)]
    expected = [np.abs(by_deap(tree, pset, TABLE.tolist()) - TABLE[:, 0]).mean() for tree in trees]
    np.testing.assert_allclose(scorer.losses(trees), expected, rtol=1e-4, atol=1e-6)


def test_the_users_own_log_is_theirs_in_evolution_simplifying_and_export():
    pset = arithmetic()
    pset.addPrimitive(leaky, 1, "log")
    targets = np.where(TABLE[:, 0] > 0, TABLE[:, 0], TABLE[:, 0] / 8) * TABLE[:, 1]
    best = evolve(TABLE, targets, EvolutionSettings(), pset=pset, seed=0).best
    np.testing.assert_allclose(by_deap(best, pset, TABLE.tolist()), targets)
    np.testing.assert_array_equal(simplify(best)(TABLE), best(TABLE))
    team = evolve_team(TABLE, 3 * targets + 1, TeamSettings(team_size=2, **QUICK), pset=pset, seed=0)
    exported = {}
    exec(python.module({"scores": team}), exported)
    np.testing.assert_array_equal(exported["scores"](TABLE), team(TABLE))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(team.as_program()))(TABLE), team(TABLE)[:, 0])
    with pytest.raises(InputError, match="pickle"):
        team.state()


class Picture: ...


class Features: ...


class Histogram(Features): ...


CALLS = []


def shifted(picture, by):
    CALLS.append(by)
    return np.roll(picture, by, axis=1)


def corner_of(picture, top, left, height, width):
    return picture[top : top + height, left : left + width].mean()


def on_pictures(returns):
    pset = gp.PrimitiveSetTyped("main", [Picture], returns)
    pset.addPrimitive(shifted, [Picture, int], Picture)
    pset.addPrimitive(np.minimum, [Picture, Picture], Picture)
    pset.addPrimitive(np.greater, [Picture, float], Picture)
    pset.addPrimitive(corner_of, [Picture, int, int, int, int], float)
    pset.addPrimitive(operator.add, [float, float], float)
    pset.addPrimitive(partial(np.mean, axis=0), [Picture], Histogram, "profile")
    pset.addPrimitive(np.append, [Features, Features], Features)
    pset.addEphemeralConstant("pixels", partial(np.random.randint, 1, 4), int)
    pset.addTerminal(0.5, float)
    return pset


PICTURES = list(RNG.random((30, 6, 6)))
BRIGHTNESS = np.array([picture[1:3, 2:5].mean() for picture in PICTURES])


def test_pictures_are_run_as_given_and_equal_subtrees_once():
    pset = on_pictures(float)
    texts = [f"add(corner_of(shifted(ARG0, 1), 1, 1, 2, {width}), 0.5)" for width in (1, 2, 3)]
    trees = [gp.PrimitiveTree.from_string(text, pset) for text in texts]
    expected = [np.abs(by_deap(tree, pset, zip(PICTURES)) - BRIGHTNESS).mean() for tree in trees]
    scorer = Scorer(pset, PICTURES, BRIGHTNESS, fitness="mae")
    CALLS.clear()
    np.testing.assert_allclose([*scorer.losses(trees[:2]), *scorer.evaluate(trees[2])], expected, rtol=1e-5)
    assert len(CALLS) == len(PICTURES)
    assert (
        sum(isinstance(each, PythonPrimitive) for each in scorer.language.primitives if each.name == "add")
        == 0
    )


def test_trees_on_pictures_evolve_and_repeat():
    pset, settings = on_pictures(float), EvolutionSettings(max_size=25, **QUICK)
    first, second = (evolve(PICTURES, BRIGHTNESS, settings, pset=pset, seed=1) for _ in range(2))
    assert str(first.best) == str(second.best)
    assert first.best.loss < 0.5 * BRIGHTNESS.var()
    for program in first.champions + first.front:
        np.testing.assert_allclose(program(PICTURES), by_deap(program, pset, zip(PICTURES)), rtol=1e-5)
    assert "ARG0" in first.best._repr_svg_()


def test_a_tree_may_give_features_of_a_type_that_has_no_terminal():
    def unexplained(features, targets, weights):
        design = np.column_stack((features, np.ones(len(targets))))
        return np.var(design @ np.linalg.lstsq(design, targets)[0] - targets), design.shape[1]

    register_fitness("unexplained", unexplained)
    pset = on_pictures(Features)
    settings = EvolutionSettings(fitness="unexplained", population=30, generations=6, max_size=16)
    evolution = evolve(PICTURES, BRIGHTNESS, settings, pset=pset, seed=0)
    assert len(evolution.tradeoffs) > 1
    for program, values in zip(evolution.tradeoffs, evolution.objectives, strict=True):
        features = by_deap(program, pset, zip(PICTURES))
        np.testing.assert_allclose(unexplained(features, np.float32(BRIGHTNESS), None), values, atol=1e-9)
    with pytest.raises(InputError, match="give no numbers"):
        evolve(PICTURES, BRIGHTNESS, pset=pset)


def test_adfs():
    helper = gp.PrimitiveSet("twice", 1)
    helper.addPrimitive(operator.mul, 2)
    helper.addPrimitive(operator.add, 2)
    helper.addTerminal(1.0)
    main = gp.PrimitiveSet("main", 2)
    main.addPrimitive(operator.sub, 2)
    main.addADF(helper)
    targets = TABLE[:, 0] ** 2 - TABLE[:, 1] ** 2
    with pytest.raises(InputError, match="twice is an ADF"):
        evolve(TABLE, targets, pset=main)
    best = evolve(TABLE, targets, EvolutionSettings(generations=30), pset=[main, helper], seed=0).best
    assert best.loss == 0
    assert Scorer([main, helper], TABLE, targets).evaluate(best.branches) == (0,)
    np.testing.assert_allclose(gp.compileADF(best.branches, [main, helper])(*TABLE.T), targets)


def test_a_boolean_problem():
    pset = gp.PrimitiveSet("main", 3)
    for function in (operator.and_, operator.or_, operator.xor):
        pset.addPrimitive(function, 2)
    bits = np.indices((2, 2, 2)).reshape(3, -1).T
    register_fitness("wrong", lambda outputs, targets, weights: (outputs != targets).sum())
    settings = EvolutionSettings(fitness="wrong", stop_at=0)
    assert evolve(bits, bits.sum(axis=1) % 2, settings, pset=pset, seed=0).best.loss == 0


def test_a_set_that_cannot_finish_a_tree_is_refused():
    pset = gp.PrimitiveSetTyped("main", [float], float)
    pset.ret = Features
    pset.addPrimitive(np.append, [Features, Features], Features)
    register_fitness("nothing", lambda *_: 0)
    with pytest.raises(InputError, match="give a terminal"):
        evolve(TABLE[:, :1], TABLE[:, 0], EvolutionSettings(fitness="nothing"), pset=pset)
