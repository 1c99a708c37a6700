"""The built-in mutations."""

import numpy as np

from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels.growth import grow, random_terminal
from gpvision.gp.kernels.splicing import Trees, choose_site, splice
from gpvision.gp.kernels.splitmix import below, normal, uniform
from gpvision.jit import kernel

MUTATION_HEIGHT = 3


@kernel
def subtree_mutation(children: Trees, _donors: Trees, grammar: g.Grammar, state: np.ndarray) -> None:
    """Replace a subtree by a new random one."""
    genes, lengths = children
    work = np.empty((3, grammar.max_size), np.int64)
    branch = np.empty(grammar.max_size, np.int64)
    for row in range(len(genes)):
        node, size, kind, room, height = choose_site(genes[row, : lengths[row]], grammar, state, work)
        height = min(height, max(below(state, MUTATION_HEIGHT + 1), int(kind == g.BOOLEAN_TYPE)))
        grown = grow(branch[:room], kind, height, False, grammar, state)
        lengths[row] = splice(genes[row], lengths[row], node, size, branch[:grown])


@kernel
def insert_mutation(children: Trees, _donors: Trees, grammar: g.Grammar, state: np.ndarray) -> None:
    """Put a new primitive above a subtree, with new leaves for its other arguments."""
    genes, lengths = children
    signatures = grammar.signatures
    sizes, heights, branch = np.empty((3, grammar.max_size), np.int64)
    for row in range(len(genes)):
        tree = genes[row, : lengths[row]]
        g.measure(tree, signatures, sizes, heights)
        node = below(state, len(tree))
        kind, size = signatures[g.opcode_of(tree[node]), g.RETURNS], sizes[node]
        if g.depth_of(node, sizes) + heights[node] >= grammar.max_depth:
            continue
        grown = grow(branch[: grammar.max_size - len(tree) + 1], kind, 1, True, grammar, state)
        leaf = 1 + below(state, grown - 1)
        if grown > 1 and signatures[g.opcode_of(branch[leaf]), g.RETURNS] == kind:
            grown = splice(branch, grown, leaf, 1, tree[node : node + size])
            lengths[row] = splice(genes[row], len(tree), node, size, branch[:grown])


@kernel
def point_mutation(children: Trees, _donors: Trees, grammar: g.Grammar, state: np.ndarray) -> None:
    """Replace one node by another of the same signature."""
    genes, lengths = children
    signatures = grammar.signatures
    for row in range(len(genes)):
        node = below(state, lengths[row])
        opcode = g.opcode_of(genes[row, node])
        if opcode < g.FIRST_PRIMITIVE:
            genes[row, node] = random_terminal(signatures[opcode, g.RETURNS], grammar, state)
            continue
        twins = 0
        for other in range(g.FIRST_PRIMITIVE, len(signatures)):
            if other != opcode and np.array_equal(signatures[other], signatures[opcode]):
                twins += 1
                if below(state, twins) == 0:
                    genes[row, node] = other


@kernel
def constant_mutation(children: Trees, _donors: Trees, grammar: g.Grammar, state: np.ndarray) -> None:
    """Nudge one constant, by a step whose scale is itself random, so that coarse and fine tuning both occur."""
    genes, lengths = children
    for row in range(len(genes)):
        chosen, constants = -1, 0
        for node in range(lengths[row]):
            if g.opcode_of(genes[row, node]) in (g.CONSTANT, g.COORDINATE):
                constants += 1
                if below(state, constants) == 0:
                    chosen = node
        if chosen < 0:
            continue
        opcode = g.opcode_of(genes[row, chosen])
        value: float = np.float64(g.value_of(genes[row, chosen]))
        if opcode == g.COORDINATE:
            step = (1 + below(state, 1 + grammar.side // 8)) * (2 * below(state, 2) - 1)
            value = min(max(value + step, 0), grammar.side - 1)
        else:
            scale = abs(value) + 0.1 * (grammar.constant_high - grammar.constant_low)
            value += scale * normal(state) * 0.02 ** uniform(state)
        genes[row, chosen] = g.constant_gene(opcode, value)
