"""Random typed trees that never exceed a size or a height."""

import numpy as np

from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels.splitmix import below, uniform
from gpvision.jit import kernel

# How often the "grow" method ends a branch although it has room.
EARLY_LEAF_SHARE = 0.3


@kernel
def has_leaves(kind: int, grammar: g.Grammar) -> bool:
    return not len(grammar.leaves) or grammar.types[kind, g.FIRST_LEAF] < grammar.types[kind, g.END_LEAF]


@kernel
def random_terminal(kind: int, grammar: g.Grammar, state: np.ndarray) -> int:
    if len(grammar.leaves):
        first, end = grammar.types[kind, g.FIRST_LEAF], grammar.types[kind, g.END_LEAF]
        return grammar.leaves[first + below(state, end - first)]
    if kind == g.COORDINATE_TYPE:
        return g.constant_gene(g.COORDINATE, below(state, grammar.side))
    if kind == g.BOOLEAN_TYPE:
        return g.constant_gene(g.TRUTH, below(state, 2))
    if uniform(state) < grammar.constant_share:
        span = grammar.constant_high - grammar.constant_low
        return g.constant_gene(g.CONSTANT, grammar.constant_low + span * uniform(state))
    return g.gene_of(g.INPUT, below(state, grammar.inputs))


@kernel
def _random_primitive(kind: int, room: int, height: int, grammar: g.Grammar, state: np.ndarray) -> int:
    """An opcode that returns `kind` and fits, or -1."""
    chosen, fitting = -1, 0
    for opcode in range(g.FIRST_PRIMITIVE, len(grammar.signatures)):
        if (
            grammar.types[grammar.signatures[opcode, g.RETURNS], g.FITS + kind]
            and grammar.signatures[opcode, g.LEAST_SIZE] <= room
            and grammar.signatures[opcode, g.LEAST_HEIGHT] <= height
        ):
            fitting += 1
            if below(state, fitting) == 0:
                chosen = opcode
    return chosen


@kernel
def grow(tree: np.ndarray, kind: int, height: int, full: bool, grammar: g.Grammar, state: np.ndarray) -> int:
    """Write a random tree of type `kind` into the start of `tree`, and return its size.

    Siblings share the room that is left evenly, so a full tree that meets the size limit stays balanced.
    `tree` must have room for the smallest one. A type without leaves is finished even where that exceeds `height`.
    """
    signatures = grammar.signatures
    holes = [(kind, len(tree), height)]
    size = 0
    while holes:
        kind, room, height = holes.pop()
        # A constant truth would only make a dead branch, so it is the last resort.
        ends = not full and size > 0 and kind != g.BOOLEAN_TYPE and uniform(state) < EARLY_LEAF_SHARE
        opcode = -1 if ends else _random_primitive(kind, room, height, grammar, state)
        if opcode < 0 and not has_leaves(kind, grammar):
            opcode = _random_primitive(kind, grammar.types[kind, g.LEAST_SIZE], len(tree), grammar, state)
        tree[size] = random_terminal(kind, grammar, state) if opcode < 0 else opcode
        size += 1
        if opcode >= 0:
            arity = signatures[opcode, g.ARITY]
            spare = (room - grammar.signatures[opcode, g.LEAST_SIZE]) // max(arity, 1)
            for argument in range(arity - 1, -1, -1):
                needed = signatures[opcode, g.ARGUMENTS + argument]
                holes.append((needed, grammar.types[needed, g.LEAST_SIZE] + spare, height - 1))
    return size


@kernel
def ramped_half_and_half(
    genes: np.ndarray, lengths: np.ndarray, lowest: int, highest: int, grammar: g.Grammar, state: np.ndarray
) -> None:
    for row in range(len(genes)):
        height = lowest + (row // 2) % (highest - lowest + 1)
        lengths[row] = grow(genes[row], grammar.root, height, row % 2 == 0, grammar, state)
