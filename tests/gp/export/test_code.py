"""The Python and the C give the engine's outputs."""

import ctypes

import numpy as np
import pytest
from hypothesis import given, settings

from gpvision.errors import InputError
from gpvision.gp import Language, Program, Spelling, Team, register_primitive
from gpvision.gp.export import c, python
from tests.compiling import compiled, pointer
from tests.gp.random_trees import LANGUAGES, generators, languages, random_cases, random_program, random_team


def run_python(teams, cases):
    namespace = {}
    exec(python.module(teams), namespace)
    return {name: namespace[name](cases) for name in teams}


def run_c(teams, cases, *flags):
    library = compiled(c.module(teams), *flags)
    scores = {name: np.empty((len(cases), len(team.bias)), np.float32) for name, team in teams.items()}
    for name, rows in scores.items():
        for case, row in zip(cases, rows, strict=True):
            getattr(library, name)(pointer(case), pointer(row))
    return scores


def assert_same(scores, teams, cases):
    for name, team in teams.items():
        np.testing.assert_array_equal(scores[name], team(cases), err_msg=str(team), strict=True)


def random_teams(language, rng, count):
    teams = {f"tree{k}": Team.alone(random_program(language, rng)) for k in range(count)}
    return teams | {"team": random_team(language, rng, 3, rng.integers(1, 4))}


@given(languages, generators)
@settings(max_examples=50)
def test_python(language, rng):
    teams, cases = random_teams(language, rng, 6), random_cases(language, rng)
    assert_same(run_python(teams, cases), teams, cases)


@given(languages, generators)
@settings(max_examples=6)
def test_c(language, rng):
    teams, cases = random_teams(language, rng, 40), random_cases(language, rng)
    assert_same(run_c(teams, cases), teams, cases)


def test_c_where_the_compiler_would_fuse_multiplications_and_additions():
    language, rng = Language(["add", "sub", "mul"], 6), np.random.default_rng(0)
    teams = {"team": Team.alone(Program.parse("add(mul(Att[0], Att[1]), mul(Att[2], Att[3]))", language))}
    cases = random_cases(language, rng)
    assert_same(run_c(teams, cases, "-std=gnu99", "-O3", "-march=native"), teams, cases)


def test_names_stay_text():
    language = LANGUAGES[0]
    teams, namespace = {"scores": Team.alone(Program.parse("Att[1]", language))}, {}
    exec(python.module(teams), namespace)
    assert namespace["SCORES_COLUMNS"] == list(language.names)
    names = (ctypes.c_char_p * 3).in_dll(compiled(c.module(teams)), "scores_columns")
    assert [name.decode() for name in names] == list(language.names)


def test_python_takes_one_case_or_none_and_refuses_another_shape():
    teams = {"scores": Team.alone(Program.parse("AVG(Att[0], 0, 3, 3)", LANGUAGES[1]))}
    assert run_python(teams, np.ones((4, 11)))["scores"].tolist() == [1]
    assert run_python(teams, np.ones((0, 4, 11)))["scores"].shape == (0, 1)
    with pytest.raises(ValueError, match="must have shape"):
        run_python(teams, np.ones((11, 4)))


def test_a_users_primitive_is_exported_by_its_spelling():
    spelling = Spelling(python="np.floor($a) + $b", c="floorf($a) + $b")
    register_primitive("stair", lambda a, b: np.floor(a) + b, [float, float], spelling=spelling)
    language = Language(["stair"], 2)
    teams = {"scores": Team.alone(Program.parse("stair(Att[0], stair(2.5, Att[1]))", language))}
    cases = random_cases(language, np.random.default_rng(0))
    assert_same(run_python(teams, cases), teams, cases)
    assert_same(run_c(teams, cases), teams, cases)


def test_a_missing_or_faulty_spelling_is_reported():
    register_primitive("unspelt", np.floor, [float])
    with pytest.raises(InputError, match="'unspelt' has no c spelling"):
        c.module({"scores": Team.alone(Program.parse("unspelt(Att[0])", Language(["unspelt"], 1)))})
    with pytest.raises(InputError, match=r"may use only \$a"):
        register_primitive("misspelt", np.floor, [float], spelling=Spelling(c="floorf($b)"))
