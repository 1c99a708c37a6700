"""Turn a graph of subtrees into instructions, giving every value a place in memory.

Cheap nodes live in a thread's scratch blocks and are recomputed each generation: that is faster than
fetching a column from main memory. Costly nodes, such as regions, are kept in the subtree cache, as whole columns.
"""

from typing import NamedTuple

import numpy as np

from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels import machine as m
from gpvision.gp.kernels.sharing import Graph
from gpvision.jit import kernel

UNPLACED = -1
CACHE_PROBES = 4


class Wiring(NamedTuple):
    """How a language meets a set of cases in memory."""

    # For each opcode: its block function, whether to cache its result, and where its plane starts.
    functions: np.ndarray
    costly: np.ndarray
    planes: np.ndarray
    # The address of each input of case 0, and the origins' operand; 0 when inputs are columns.
    inputs: np.ndarray
    origins: int
    block: int


class SubtreeCache(NamedTuple):
    """Columns kept between generations, with each one's subtree and the last schedule that used it."""

    columns: np.ndarray
    keys: np.ndarray
    last_used: np.ndarray


class Schedule(NamedTuple):
    instructions: np.ndarray
    # The instructions point into these blocks, so they must outlive every run.
    constants: np.ndarray
    scratch_floats: int


@kernel
def _cache_operand(cache: SubtreeCache, key: np.uint64, now: int, claim: bool) -> int:
    """The column that holds `key`; or, to claim, the stalest one that this schedule does not use."""
    chosen, stalest = -1, now
    for probe in range(min(CACHE_PROBES, len(cache.keys))):
        slot = (int(np.int64(key >> np.uint64(2))) + probe) % len(cache.keys)
        if claim and cache.last_used[slot] < stalest:
            chosen, stalest = slot, cache.last_used[slot]
        elif not claim and cache.keys[slot] == key:
            chosen = slot
    if chosen < 0:
        return UNPLACED
    cache.keys[chosen], cache.last_used[chosen] = key, now
    return int(np.int64(cache.columns.ctypes.data)) + chosen * cache.columns.strides[0] + m.COLUMN


@kernel
def _count_readers(
    graph: Graph, roots: np.ndarray, wiring: Wiring, cache: SubtreeCache, now: int
) -> tuple[np.ndarray, np.ndarray]:
    """How often each node is read, and the operands of those that are in memory already."""
    readers = np.zeros(len(graph.genes), np.int64)
    operands = np.full(len(graph.genes), UNPLACED, np.int64)
    for root in roots:
        readers[root] += 1
    for node in range(len(readers) - 1, -1, -1):
        if readers[node] == 0:
            continue
        opcode = g.opcode_of(graph.genes[node])
        if opcode == g.INPUT and wiring.origins == 0:
            operands[node] = wiring.inputs[g.payload_of(graph.genes[node])] + m.COLUMN
        elif wiring.costly[opcode]:
            operands[node] = _cache_operand(cache, graph.keys[node], now, False)
        if operands[node] == UNPLACED:
            for argument in range(g.MAX_ARITY):
                if graph.children[node, argument] >= 0:
                    readers[graph.children[node, argument]] += 1
    return readers, operands


@kernel
def _place_constants(graph: Graph, readers: np.ndarray, operands: np.ndarray, block: int) -> np.ndarray:
    """Spread each constant over a block, so that primitives need no variants for scalars."""
    nodes = [
        node for node in range(len(readers)) if readers[node] and g.opcode_of(graph.genes[node]) < g.INPUT
    ]
    constants = np.empty((len(nodes), block), np.float32)
    for row, node in enumerate(nodes):
        constants[row] = g.value_of(graph.genes[node])
        operands[node] = np.int64(constants.ctypes.data) + 4 * block * row + m.FIXED
    return constants


@kernel
def schedule(
    graph: Graph,
    roots: np.ndarray,
    sink: np.ndarray,
    sink_stride: int,
    wiring: Wiring,
    cache: SubtreeCache,
    now: int,
) -> Schedule:
    """Instructions that compute the distinct `roots` and hand each to a copy of the instruction `sink`.

    The k-th root's copy writes `k * sink_stride` bytes further on. `now` must grow from call to call.
    """
    readers, operands = _count_readers(graph, roots, wiring, cache, now)
    constants = _place_constants(graph, readers, operands, wiring.block)
    root_number = np.full(len(readers), -1, np.int64)
    root_number[roots] = np.arange(len(roots))
    instructions = np.zeros((np.count_nonzero(readers) + len(roots), m.INSTRUCTION_WIDTH), np.int64)
    # The block freed last is reused first, while it is still in the cache.
    free, freed = np.empty(len(readers), np.int64), 0
    count = scratch_bytes = 0
    for node in range(len(readers)):
        if readers[node] == 0:
            continue
        gene, opcode = graph.genes[node], g.opcode_of(graph.genes[node])
        computed = operands[node] == UNPLACED
        if computed:
            if wiring.costly[opcode]:
                operands[node] = _cache_operand(cache, graph.keys[node], now, True)
            if operands[node] == UNPLACED and freed:
                freed -= 1
                operands[node] = free[freed]
            elif operands[node] == UNPLACED:
                operands[node] = scratch_bytes + m.SCRATCH
                scratch_bytes += 4 * wiring.block
            pixels = wiring.inputs[g.payload_of(gene) if opcode == g.INPUT else wiring.planes[opcode]]
            instructions[count, m.FUNCTION] = wiring.functions[opcode]
            instructions[count, m.OUT] = operands[node]
            instructions[count, m.PIXELS] = pixels + m.FIXED
            instructions[count, m.ORIGINS] = wiring.origins
            for argument in range(g.MAX_ARITY):
                child = graph.children[node, argument]
                if child >= 0:
                    instructions[count, m.ARGUMENT + argument] = operands[child]
                    readers[child] -= 1
                    if readers[child] == 0 and operands[child] & 3 == m.SCRATCH:
                        free[freed], freed = operands[child], freed + 1
            count += 1
        if root_number[node] >= 0:
            for column in range(m.INSTRUCTION_WIDTH):
                instructions[count, column] = sink[column]
            instructions[count, m.OUT] += root_number[node] * sink_stride
            instructions[count, m.ARGUMENT] = operands[node]
            count += 1
            readers[node] -= 1
            if readers[node] == 0 and operands[node] & 3 == m.SCRATCH:
                free[freed], freed = operands[node], freed + 1
    return Schedule(instructions[:count], constants, scratch_bytes // 4 + 16)
