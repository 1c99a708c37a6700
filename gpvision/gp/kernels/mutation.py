"""The built-in mutations."""

import numpy as np

from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels.growth import grow, has_leaves, random_terminal
from gpvision.gp.kernels.splicing import Trees, choose_site, slot_type, splice
from gpvision.gp.kernels.splitmix import below, normal, uniform
from gpvision.jit import kernel

MUTATION_HEIGHT = 3
# Of neutral mutations: those whose new term is a donor's, and those that wrap the whole tree.
DONATED_SHARE, ROOT_SHARE = 0.3, 0.2
# Of hoists: those that lift a child, which changes least.
CHILD_SHARE = 0.7


@kernel
def subtree_mutation(children: Trees, _donors: Trees, grammar: g.Grammar, state: np.ndarray) -> None:
    """Replace a subtree by a new random one."""
    genes, lengths = children
    work = np.empty((3, grammar.max_size), np.int64)
    branch = np.empty(grammar.max_size, np.int64)
    for row in range(len(genes)):
        node, size, kind, room, height = choose_site(genes[row, : lengths[row]], grammar, state, work)
        height = min(height, max(below(state, MUTATION_HEIGHT + 1), int(kind == g.BOOLEAN_TYPE)))
        if has_leaves(kind, grammar) or room >= grammar.types[kind, g.LEAST_SIZE]:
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
        kind, size, room = (
            slot_type(tree, node, sizes, grammar),
            sizes[node],
            grammar.max_size - len(tree) + 1,
        )
        if (
            g.depth_of(node, sizes) + heights[node] >= grammar.max_depth
            or room < grammar.types[kind, g.LEAST_SIZE]
        ):
            continue
        grown = grow(branch[:room], kind, 1, True, grammar, state)
        g.measure(branch[:grown], signatures, sizes, heights)
        slot = 1 + below(state, grown - 1)
        own_kind = signatures[g.opcode_of(tree[node]), g.RETURNS]
        if grown > 1 and grammar.types[own_kind, g.FITS + slot_type(branch, slot, sizes, grammar)]:
            grown = splice(branch, grown, slot, sizes[slot], tree[node : node + size])
            lengths[row] = splice(genes[row], len(tree), node, size, branch[:grown])


@kernel
def hoist_mutation(children: Trees, _donors: Trees, grammar: g.Grammar, state: np.ndarray) -> None:
    """Replace a subtree by a smaller one from within it."""
    (genes, lengths), signatures = children, grammar.signatures
    work, branch = np.empty((3, grammar.max_size), np.int64), np.empty(grammar.max_size, np.int64)
    for row in range(len(genes)):
        node, size, kind, _, _ = choose_site(genes[row, : lengths[row]], grammar, state, work)
        inner = node + 1 + below(state, size - 1)
        if size > 1 and uniform(state) < CHILD_SHARE:
            inner = node + 1
            for _ in range(below(state, signatures[g.opcode_of(genes[row, node]), g.ARITY])):
                inner += work[0, inner]
        if size > 1 and grammar.types[signatures[g.opcode_of(genes[row, inner]), g.RETURNS], g.FITS + kind]:
            kept = work[0, inner]
            branch[:kept] = genes[row, inner : inner + kept]
            lengths[row] = splice(genes[row], lengths[row], node, size, branch[:kept])


@kernel
def neutral_mutation(
    children: Trees, donors: Trees, grammar: g.Grammar, state: np.ndarray, forms: Trees
) -> None:
    """Wrap a number in one of `forms`, whose constants leave its value as it is until they are tuned.

    In a form, input 0 stands for the wrapped subtree, and input 1 for a new one or for one of the donor's.
    """
    genes, lengths = children
    signatures = grammar.signatures
    sizes, heights, term = np.empty((3, grammar.max_size), np.int64)
    branch = np.empty(2 * grammar.max_size + forms[0].shape[1], np.int64)
    for row in range(len(genes) if len(forms[1]) else 0):
        tree, donor = genes[row, : lengths[row]], donors[0][row, : donors[1][row]]
        start = below(state, len(donor))
        g.measure(donor, signatures, sizes, heights)
        if uniform(state) < DONATED_SHARE and signatures[g.opcode_of(donor[start]), g.RETURNS] == g.REAL_TYPE:
            term_size = sizes[start]
            term[:term_size] = donor[start : start + term_size]
        else:
            term_size = grow(term, g.REAL_TYPE, int(2.5 * uniform(state) ** 2), False, grammar, state)
        g.measure(tree, signatures, sizes, heights)
        node = 0 if uniform(state) < ROOT_SHARE else below(state, len(tree))
        if signatures[g.opcode_of(tree[node]), g.RETURNS] != g.REAL_TYPE:
            continue
        form, grown = below(state, len(forms[1])), 0
        for gene in forms[0][form, : forms[1][form]]:
            if g.opcode_of(gene) != g.INPUT:
                branch[grown], grown = gene, grown + 1
            else:
                part = term[:term_size] if g.payload_of(gene) else tree[node : node + sizes[node]]
                grown = splice(branch, grown, grown, 0, part)
        size, depth = sizes[node], g.depth_of(node, sizes)
        if len(tree) - size + grown <= grammar.max_size:
            g.measure(branch[:grown], signatures, sizes, heights)
            if depth + heights[0] <= grammar.max_depth:
                lengths[row] = splice(genes[row], len(tree), node, size, branch[:grown])


@kernel
def point_mutation(children: Trees, _donors: Trees, grammar: g.Grammar, state: np.ndarray) -> None:
    """Replace one node by another of the same signature."""
    genes, lengths = children
    signatures = grammar.signatures
    for row in range(len(genes)):
        node = below(state, lengths[row])
        opcode = g.opcode_of(genes[row, node])
        if signatures[opcode, g.ARITY] == 0 and has_leaves(signatures[opcode, g.RETURNS], grammar):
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
