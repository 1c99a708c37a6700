"""The built-in variation operators. Each changes a batch of trees in place, within the grammar's limits.

All have one signature: the children's genes and lengths, which start as copies of their first parents; the
second parents' genes and lengths; the grammar; and the random state.
"""

import numpy as np

from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels.chance import below, normal, uniform
from gpvision.gp.kernels.growth import grow, random_terminal
from gpvision.jit import kernel

Trees = tuple[np.ndarray, np.ndarray]

# Koza's bias: without it, most crossovers would only swap two leaves.
INNER_NODE_SHARE = 0.9
MUTATION_HEIGHT = 3


@kernel
def _pick(sizes: np.ndarray, allowed: np.ndarray, state: np.ndarray) -> int:
    """One of the allowed nodes, preferring inner ones, or -1."""
    leaves = inner = 0
    for node in range(len(allowed)):
        leaves += allowed[node] & (sizes[node] == 1)
        inner += allowed[node] & (sizes[node] > 1)
    wants_inner = leaves == 0 or (inner > 0 and uniform(state) < INNER_NODE_SHARE)
    remaining = below(state, inner if wants_inner else leaves)
    for node in range(len(allowed)):
        remaining -= allowed[node] & ((sizes[node] > 1) == wants_inner)
        if remaining < 0:
            return node
    return -1


@kernel
def _splice(tree: np.ndarray, length: int, node: int, size: int, branch: np.ndarray) -> int:
    """Replace the `size` genes at `node` by `branch`, and return the tree's new length."""
    shift = len(branch) - size
    if shift > 0:
        for source in range(length - 1, node + size - 1, -1):
            tree[source + shift] = tree[source]
    else:
        for source in range(node + size, length):
            tree[source + shift] = tree[source]
    for offset in range(len(branch)):
        tree[node + offset] = branch[offset]
    return length + shift


@kernel
def _choose_site(
    tree: np.ndarray, grammar: g.Grammar, state: np.ndarray, work: np.ndarray
) -> tuple[int, int, int, int, int]:
    """A random subtree: its node, size and type, and the size and height that may take its place."""
    sizes, heights, allowed = work[0], work[1], work[2, : len(tree)]
    g.measure(tree, grammar.signatures, sizes, heights)
    allowed[:] = 1
    node = _pick(sizes, allowed, state)
    kind = grammar.signatures[g.opcode_of(tree[node]), g.RETURNS]
    room = grammar.max_size - len(tree) + sizes[node]
    return node, sizes[node], kind, room, grammar.max_depth - g.depth_of(node, sizes)


@kernel
def crossover(children: Trees, donors: Trees, grammar: g.Grammar, state: np.ndarray) -> None:
    """Replace a subtree by one of the donor's, drawn from those of its type that fit."""
    genes, lengths = children
    work = np.empty((3, grammar.max_size), np.int64)
    sizes, heights, allowed = work[0], work[1], work[2]
    for row in range(len(genes)):
        node, size, kind, room, height = _choose_site(genes[row, : lengths[row]], grammar, state, work)
        donor = donors[0][row, : donors[1][row]]
        g.measure(donor, grammar.signatures, sizes, heights)
        for other in range(len(donor)):
            same_kind = grammar.signatures[g.opcode_of(donor[other]), g.RETURNS] == kind
            allowed[other] = same_kind & (sizes[other] <= room) & (heights[other] <= height)
        start = _pick(sizes, allowed[: len(donor)], state)
        if start >= 0:
            lengths[row] = _splice(genes[row], lengths[row], node, size, donor[start : start + sizes[start]])


@kernel
def subtree_mutation(children: Trees, _donors: Trees, grammar: g.Grammar, state: np.ndarray) -> None:
    """Replace a subtree by a new random one."""
    genes, lengths = children
    work = np.empty((3, grammar.max_size), np.int64)
    branch = np.empty(grammar.max_size, np.int64)
    for row in range(len(genes)):
        node, size, kind, room, height = _choose_site(genes[row, : lengths[row]], grammar, state, work)
        height = min(height, max(below(state, MUTATION_HEIGHT + 1), int(kind == g.BOOLEAN_TYPE)))
        grown = grow(branch[:room], kind, height, False, grammar, state)
        lengths[row] = _splice(genes[row], lengths[row], node, size, branch[:grown])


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
            grown = _splice(branch, grown, leaf, 1, tree[node : node + size])
            lengths[row] = _splice(genes[row], len(tree), node, size, branch[:grown])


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


@kernel
def copy_rows(source: Trees, rows: np.ndarray) -> Trees:
    """Like `genes[rows]`, but without copying the unused end of each row."""
    genes, lengths = np.empty((len(rows), source[0].shape[1]), np.int64), source[1][rows]
    for row in range(len(rows)):
        for node in range(lengths[row]):
            genes[row, node] = source[0][rows[row], node]
    return genes, lengths
