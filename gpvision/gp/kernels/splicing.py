"""What the built-in variation operators share. Each changes a batch of trees in place, within the limits.

All have one signature: the children's genes and lengths, which start as copies of their first parents; the
second parents' genes and lengths; the grammar; and the random state.
"""

import numpy as np

from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels.splitmix import below, uniform
from gpvision.jit import kernel

Trees = tuple[np.ndarray, np.ndarray]

# Koza's bias: without it, most crossovers would only swap two leaves.
INNER_NODE_SHARE = 0.9


@kernel
def pick(sizes: np.ndarray, allowed: np.ndarray, state: np.ndarray) -> int:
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
def splice(tree: np.ndarray, length: int, node: int, size: int, branch: np.ndarray) -> int:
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
def slot_type(tree: np.ndarray, node: int, sizes: np.ndarray, grammar: g.Grammar) -> int:
    """The type that the node's parent asks for, of which the node's own may be a subtype."""
    if node == 0:
        return grammar.root
    parent, argument = node - 1, 0
    while parent + sizes[parent] <= node:
        parent -= 1
    child = parent + 1
    while child < node:
        child, argument = child + sizes[child], argument + 1
    return grammar.signatures[g.opcode_of(tree[parent]), g.ARGUMENTS + argument]


@kernel
def choose_site(
    tree: np.ndarray, grammar: g.Grammar, state: np.ndarray, work: np.ndarray
) -> tuple[int, int, int, int, int]:
    """A random subtree: its node, size and type, and the size and height that may take its place."""
    sizes, heights, allowed = work[0], work[1], work[2, : len(tree)]
    g.measure(tree, grammar.signatures, sizes, heights)
    allowed[:] = 1
    node = pick(sizes, allowed, state)
    kind = slot_type(tree, node, sizes, grammar)
    room = grammar.max_size - len(tree) + sizes[node]
    return node, sizes[node], kind, room, grammar.max_depth - g.depth_of(node, sizes)


@kernel
def copy_rows(source: Trees, rows: np.ndarray) -> Trees:
    """Like `genes[rows]`, but without copying the unused end of each row."""
    genes, lengths = np.empty((len(rows), source[0].shape[1]), np.int64), source[1][rows]
    for row in range(len(rows)):
        for node in range(lengths[row]):
            genes[row, node] = source[0][rows[row], node]
    return genes, lengths
