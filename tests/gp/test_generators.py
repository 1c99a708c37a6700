import random

import pytest
from deap import gp

from gpvision.gp import Language, Program
from gpvision.gp.generators import half_and_half
from tests.gp.random_trees import LANGUAGES


@pytest.mark.parametrize("language", [*LANGUAGES, Language(["if_", "add"], 2)])
def test_trees_are_well_typed_even_where_a_type_has_no_primitive(language):
    random.seed(0)

    def grow(pset, type_=None):
        return half_and_half(pset, 1, 3, type_)

    for _ in range(100):
        tree = gp.PrimitiveTree(grow(language.pset))
        assert 1 <= tree.height <= 4
        program = Program(gp.mutUniform(tree, grow, language.pset)[0], language)
        assert Program.parse(str(program), language).genes.tolist() == program.genes.tolist()
