"""Merge a population's equal subtrees into one graph, so that each is computed once."""

from typing import NamedTuple

import numpy as np

from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels.splitmix import absorb
from gpvision.jit import kernel


class Graph(NamedTuple):
    """Distinct subtrees, children before parents. A missing child is -1.

    A key is a 64-bit hash of the whole subtree, and stands for it from one generation to the next.
    """

    genes: np.ndarray
    children: np.ndarray
    keys: np.ndarray


@kernel
def share_subtrees(
    genes: np.ndarray, lengths: np.ndarray, signatures: np.ndarray
) -> tuple[Graph, np.ndarray]:
    """The graph, and each tree's root in it."""
    most, slots = lengths.sum(), signatures.shape[1] - g.ARGUMENTS
    graph = Graph(np.empty(most, np.int64), np.empty((most, slots), np.int32), np.empty(most, np.uint64))
    mask = (2 << int(np.log2(most + 1) + 1)) - 1
    table = np.full(mask + 1, -1, np.int32)
    stack = np.empty(genes.shape[1], np.int32)
    roots = np.empty(len(genes), np.int64)
    nodes = 0
    for row in range(len(genes)):
        top = -1
        for position in range(lengths[row] - 1, -1, -1):
            gene = genes[row, position]
            arity = signatures[g.opcode_of(gene), g.ARITY]
            key = absorb(np.uint64(0), np.uint64(gene))
            for argument in range(arity):
                key = absorb(key, graph.keys[stack[top - argument]])
            bucket = np.int64(key) & mask
            while table[bucket] >= 0 and graph.keys[table[bucket]] != key:
                bucket = (bucket + 1) & mask
            if table[bucket] < 0:
                table[bucket], graph.genes[nodes], graph.keys[nodes] = nodes, gene, key
                for argument in range(slots):
                    graph.children[nodes, argument] = stack[top - argument] if argument < arity else -1
                nodes += 1
            top += 1 - arity
            stack[top] = table[bucket]
        roots[row] = stack[0]
    return Graph(graph.genes[:nodes], graph.children[:nodes], graph.keys[:nodes]), roots
