import pickle
from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpvision.errors import InputError
from gpvision.gp import Language, Program
from tests.gp.test_evaluation import LANGUAGES, random_programs


@given(kind=st.sampled_from(sorted(LANGUAGES)), seed=st.integers(0, 2**32))
def test_text_parses_back_to_the_same_tree(kind, seed):
    for program in random_programs(LANGUAGES[kind], seed):
        parsed = Program.parse(str(program), program.language)
        assert parsed == program
        np.testing.assert_array_equal(parsed.genes, program.genes)


@given(
    names=st.lists(
        st.text() | st.sampled_from(["add", "if", "nan", "True", "Att[1]", "1", "inf2"]),
        min_size=2,
        max_size=2,
        unique=True,
    )
)
def test_any_column_names_survive(names):
    language = Language(["add"], 2, names)
    program = Program.parse("add(Att[1], Att[0])", language)
    np.testing.assert_array_equal(Program.parse(str(program), language).genes, program.genes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected a number, not the end"),
        ("add(1", "character 6: expected ',', not the end"),
        ("add(1, 2, 3)", r"expected '\)'"),
        ("add(1, 2) 3", "expected the end"),
        ("ad(1, 2)", "did you mean 'add'"),
        ("lt(1, 2)", "expected a number, not 'lt'"),
        ("if_(1, 2, 3)", "expected a truth"),
        ("Att[4]", "beyond the last input"),
        ("__import__('os').getcwd()", "unknown word"),
        ("neg(" * 500 + "1" + ")" * 500, "a depth of 150"),
    ],
)
def test_malformed_text_is_refused_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        Program.parse(text, LANGUAGES["table"])


@given(
    st.lists(
        st.sampled_from(["add", "if_", "lt", "(", ")", ",", "1e9", "Att[0]", " ", '"', "\\", "True"])
        | st.text(max_size=2)
    )
)
def test_any_text_is_a_whole_program_or_an_input_error(pieces):
    try:
        program = Program.parse("".join(pieces), LANGUAGES["table"])
    except InputError:
        return
    assert program(np.zeros((1, 4))).shape == (1,)


def test_programs_copy_and_pickle():
    program = random_programs(LANGUAGES["cutouts"], 0)[-1]
    assert deepcopy(program).language is program.language
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(program)).genes, program.genes)


def test_an_edit_replaces_whole_names_and_numbers():
    language = Language(["add", "mul"], 4, ["x1", "x2", "x10", "x20"])
    program = Program.parse("add(mul(x1, 1.5), mul(x10, 11.5))", language)
    assert str(program.edited("x1", "x2")) == "add(mul(x2, 1.5), mul(x10, 11.5))"
    assert str(program.edited("1.5", "x20")) == "add(mul(x1, x20), mul(x10, 11.5))"
    assert str(program.edited("mul(x1,1.5)", "0")) == "add(0.0, mul(x10, 11.5))"
    with pytest.raises(InputError, match="no whole part"):
        program.edited("x", "y")
