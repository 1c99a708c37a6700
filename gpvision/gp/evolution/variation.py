"""Variation operators, by name."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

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


@dataclass(frozen=True)
class CompiledVariation:
    kernel: Callable[[Trees, Trees, g.Grammar, np.ndarray], None]
    parents: int = 1

    def __call__(
        self,
        children: Trees,
        mates: Trees,
        _language: Language,
        grammar: g.Grammar,
        state: np.ndarray,
    ) -> None:
        self.kernel(children, mates, grammar, state)


@dataclass(frozen=True)
class TreeVariation:
    """An operator on DEAP trees. A child beyond the limits is dropped, and its first parent lives on."""

    operator: Callable[..., Any]
    parents: int

    def __call__(
        self,
        children: Trees,
        mates: Trees,
        language: Language,
        grammar: g.Grammar,
        state: np.ndarray,
    ) -> None:
        batches = [Population(*batch) for batch in (children, mates)[: self.parents]]
        # DEAP's operators draw from the global generator, so it is borrowed and given back as it was.
        borrowed = random.getstate()
        random.seed(int(state[0]))
        state[0] = random.getrandbits(64)
        try:
            for row in range(len(batches[0].lengths)):
                result = self.operator(*(Program.from_genes(batch.tree(row), language) for batch in batches))
                child = Program(result[0] if isinstance(result, tuple) else result, language)
                genes = child.genes
                if len(genes) <= grammar.max_size and child.height <= grammar.max_depth:
                    batches[0].put(row, genes)
        finally:
            random.setstate(borrowed)


VARIATIONS: Registry[CompiledVariation | TreeVariation] = Registry("variation operator")


def operators_of(chain: str) -> list[CompiledVariation | TreeVariation]:
    """One name, or several joined by plus signs."""
    return [VARIATIONS[name.strip()] for name in chain.split("+")]


def register_variation(name: str, operator: Callable[..., Any], parents: int = 1) -> None:
    """Make an operator in DEAP's style available by name.

    It gets one or two `Program`s that it may change, and returns a tree or a tuple whose first is the child.
    It should draw from Python's `random`, which is seeded for it.
    """
    if parents not in (1, 2):
        raise InputError(f"variation operator {name!r}: parents must be 1 or 2")
    VARIATIONS.add(name, TreeVariation(operator, parents))


VARIATIONS.add("crossover", CompiledVariation(crossover, parents=2))
VARIATIONS.add("subtree", CompiledVariation(mutation.subtree_mutation))
VARIATIONS.add("insert", CompiledVariation(mutation.insert_mutation))
VARIATIONS.add("point", CompiledVariation(mutation.point_mutation))
VARIATIONS.add("constant", CompiledVariation(mutation.constant_mutation))
VARIATIONS.seal()
