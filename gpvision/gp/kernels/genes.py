"""A tree as an array of genes in prefix order: an opcode in the low 32 bits and a payload in the high 32."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from gpvision.jit import kernel

# The terminals' opcodes. INPUT's payload is an index; the three constants' is the bits of a float32.
CONSTANT, TRUTH, COORDINATE, INPUT, FIRST_PRIMITIVE = range(5)
REAL_TYPE, BOOLEAN_TYPE, COORDINATE_TYPE = range(3)
# Of a primitive that the kernels run.
MAX_ARITY = 4

# The columns of a table of signatures, which has a row for each opcode. Arguments' types take up the rest. In a
# grammar's, the smallest tree under the opcode has LEAST_SIZE and LEAST_HEIGHT.
LEAST_SIZE, LEAST_HEIGHT, ARITY, RETURNS, ARGUMENTS = range(5)
# After the same two, the columns of a table of types. New leaves come from `leaves[FIRST_LEAF:END_LEAF]`,
# unless that array is empty. Column FITS + k says whether it may stand where type k is asked for.
FIRST_LEAF, END_LEAF, FITS = range(2, 5)


class Grammar(NamedTuple):
    """What breeding needs to know of a language and its limits."""

    signatures: np.ndarray
    # A row for each type, with the columns above. The kernels count references to each array at every call.
    types: np.ndarray
    leaves: np.ndarray
    root: int
    inputs: int
    side: int
    constant_low: float
    constant_high: float
    constant_share: float
    max_size: int
    max_depth: int


@register_jitable
def gene_of(opcode: int, payload: int) -> int:
    return (payload << 32) | opcode


@register_jitable
def opcode_of(gene: int) -> int:
    return gene & 0xFFFFFFFF


@register_jitable
def payload_of(gene: int) -> int:
    return gene >> 32


@register_jitable
def constant_gene(opcode: int, value: float) -> int:
    return gene_of(opcode, int(np.float32(value).view(np.int32)))


@register_jitable
def value_of(gene: int) -> np.float32:
    return np.int32(payload_of(gene)).view(np.float32)


@kernel
def measure(tree: np.ndarray, signatures: np.ndarray, sizes: np.ndarray, heights: np.ndarray) -> None:
    """Fill in the size and the height of the subtree at each node. A leaf has height 0."""
    for node in range(len(tree) - 1, -1, -1):
        size, height = 1, 0
        for _ in range(signatures[opcode_of(tree[node]), ARITY]):
            height = max(height, heights[node + size] + 1)
            size += sizes[node + size]
        sizes[node], heights[node] = size, height


@kernel
def is_whole(tree: np.ndarray, signatures: np.ndarray) -> bool:
    holes = 1
    for node in range(len(tree)):
        if holes == 0:
            return False
        holes += signatures[opcode_of(tree[node]), ARITY] - 1
    return holes == 0


@kernel
def depth_of(node: int, sizes: np.ndarray) -> int:
    """The number of ancestors: the earlier nodes whose subtrees reach this one."""
    depth = 0
    for earlier in range(node):
        depth += earlier + sizes[earlier] > node
    return depth
