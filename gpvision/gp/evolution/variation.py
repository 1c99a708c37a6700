"""Variation operators, by name."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from gpvision.errors import InputError
from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels import mutation
from gpvision.gp.kernels.crossover import crossover
from gpvision.gp.kernels.splicing import Trees
from gpvision.gp.language.language import Language
from gpvision.gp.language.population import Population
from gpvision.gp.language.registry import Registry
from gpvision.gp.program import Program

# In prefix order. Each equals `old`, or for `pow` its size, and gives tuning a new way to change it.
_NEUTRAL_FORMS = (
    "add old mul 0 new",
    "add old mul 0 new",
    "add old div 0 new",
    "mul old add 1 mul 0 new",
    "div old add 1 mul 0 new",
    "mul old pow new 0",
    "mul old exp mul 0 new",
    "add old 0",
    "mul old 1",
    "pow old 1",
)


class Variation(NamedTuple):
    """`apply(children, mates, language, grammar, state)` changes the children in place."""

    apply: Callable[[Trees, Trees, Language, g.Grammar, np.ndarray], None]
    parents: int


def _of_kernel(kernel: Callable[[Trees, Trees, g.Grammar, np.ndarray], None], parents: int = 1) -> Variation:
    return Variation(
        lambda children, mates, _, grammar, state: kernel(children, mates, grammar, state), parents
    )


def _neutral(
    children: Trees, mates: Trees, language: Language, grammar: g.Grammar, state: np.ndarray
) -> None:
    mutation.neutral_mutation(children, mates, grammar, state, _neutral_forms(language)[:])


@lru_cache(maxsize=4)
def _neutral_forms(language: Language) -> Population:
    """Those of the forms that the language can write."""
    # A user's set may have no leaf from which to grow a new number.
    opcodes = language.built_in_opcodes if g.REAL_TYPE in language.leaf_types else {}
    genes = opcodes | {"old": g.gene_of(g.INPUT, 0), "new": g.gene_of(g.INPUT, 1)}
    genes |= {str(value): g.constant_gene(g.CONSTANT, value) for value in (0, 1)}
    forms = [form.split() for form in _NEUTRAL_FORMS]
    return Population.of([np.array([genes[word] for word in form]) for form in forms if {*form} <= {*genes}])


@contextmanager
def global_generators(state: np.ndarray) -> Iterator[None]:
    """DEAP's operators and ephemerals draw from them, so they are seeded, and then given back as they were."""
    borrowed, borrowed_numpy = random.getstate(), np.random.get_state()
    random.seed(int(state[0]))
    state[0] = random.getrandbits(64)
    np.random.seed(random.getrandbits(32))
    try:
        yield
    finally:
        random.setstate(borrowed)
        np.random.set_state(borrowed_numpy)


VARIATIONS: Registry[Variation] = Registry("variation operator")


def operators_of(chain: str) -> list[Variation]:
    """One name, or several joined by plus signs."""
    return [VARIATIONS[name.strip()] for name in chain.split("+")]


def register_variation(name: str, operator: Callable[..., Any], parents: int = 1) -> None:
    """Add a crossover or a mutation in DEAP's style.

    Parameters
    ----------
    name : what the setting `variation` calls it.
    operator : gets `Program`s that it may change, and returns the child, or a tuple that begins with it. It should
        draw from Python's `random`, which is seeded for it. A child past the limits is replaced by its
        first parent.
    parents : 1 or 2.
    """
    if parents not in (1, 2):
        raise InputError(f"variation operator {name!r}: parents must be 1 or 2")

    def apply(
        children: Trees, mates: Trees, language: Language, grammar: g.Grammar, state: np.ndarray
    ) -> None:
        batches = [Population(*batch) for batch in (children, mates)[:parents]]
        with global_generators(state):
            for row in range(len(batches[0].lengths)):
                result = operator(*(Program.from_genes(batch.tree(row), language) for batch in batches))
                child = Program(result[0] if isinstance(result, tuple) else result, language)
                if len(genes := child.genes) <= grammar.max_size and child.height <= grammar.max_depth:
                    batches[0].put(row, genes)

    VARIATIONS.add(name, Variation(apply, parents))


VARIATIONS.add("crossover", _of_kernel(crossover, parents=2))
VARIATIONS.add("subtree", _of_kernel(mutation.subtree_mutation))
VARIATIONS.add("insert", _of_kernel(mutation.insert_mutation))
VARIATIONS.add("point", _of_kernel(mutation.point_mutation))
VARIATIONS.add("constant", _of_kernel(mutation.constant_mutation))
VARIATIONS.seal()
# These names stay free for users' operators.
VARIATIONS.add("hoist", _of_kernel(mutation.hoist_mutation))
VARIATIONS.add("neutral", Variation(_neutral, parents=2))
