"""Run whole populations over a set of cases."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from gpvision.errors import InputError
from gpvision.gp.evaluation.cases import Cases, floats
from gpvision.gp.kernels import blocks, machine
from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels.scheduling import Schedule, SubtreeCache, Wiring, schedule
from gpvision.gp.kernels.sharing import Graph, share_subtrees
from gpvision.gp.kernels.tallies import TALLY_WIDTH, block_totals
from gpvision.gp.language.language import Language
from gpvision.gp.language.population import Population
from gpvision.gp.language.primitives import NumpyPrimitive
from gpvision.threads import available_threads

# Cases in a block: few enough that a tree's values stay in the L1 cache, or enough to repay a Python call.
BLOCK, NUMPY_BLOCK = 512, 8192
# Sums are kept for this many fixed parts of the cases, so that they do not depend on the thread count.
PARTS = 64
# Below this many node evaluations, waking a thread costs more than it saves.
WORK_PER_THREAD = 1_000_000


@cache
def _compiled(function: machine.BlockFunction) -> Any:
    return machine.compile_block_function(function)


def _instruction(function: machine.BlockFunction, out: int, *columns: np.ndarray) -> np.ndarray:
    instruction = np.zeros(machine.INSTRUCTION_WIDTH, np.int64)
    instruction[[machine.FUNCTION, machine.OUT]] = _compiled(function).address, out
    for argument, column in enumerate(columns, machine.ARGUMENT + 1):
        instruction[argument] = column.ctypes.data + machine.COLUMN
    return instruction


class Evaluator:
    """Computes each distinct subtree once a call, and keeps costly ones between calls.

    At most `kept_columns` are kept, within `cache_mb`. Neither they nor `threads` change any result.
    """

    def __init__(
        self,
        language: Language,
        cases: Cases,
        *,
        threads: int | None = None,
        cache_mb: float = 0,
        kept_columns: int = 4096,
    ) -> None:
        if cases.shape != language.shape:
            raise InputError(f"the program reads cases of shape {language.shape}, not {cases.shape}")
        self.language, self.cases = language, cases
        self.threads = threads or available_threads()
        self.executed_nodes = 0
        self._callbacks = [each for each in language.primitives if isinstance(each, NumpyPrimitive)]
        self.wiring = self._wire(NUMPY_BLOCK if self._callbacks else BLOCK)
        height, width = (1, *cases.shape)[-2:]
        self.geometry = height, width, cases.row_stride
        block_count = math.ceil(len(cases) / self.wiring.block)
        parts = max(1, min(PARTS, block_count))
        self._bounds = np.minimum(np.arange(parts + 1) * block_count // parts * self.wiring.block, len(cases))
        slots = min(kept_columns, int(cache_mb * 2**20) // (4 * max(1, len(cases))))
        columns = np.empty((slots, len(cases)), np.float32)
        self._cache = SubtreeCache(columns, np.zeros(slots, np.uint64), np.zeros(slots, np.int64))
        self._schedules = 0

    def _wire(self, block: int) -> Wiring:
        operations, cases = self.language.operations, self.cases
        gather = 0 if cases.origins is None else _compiled(blocks.gather).address
        plane_size = math.prod(cases.shape[-2:])
        return Wiring(
            functions=np.array([0] * g.INPUT + [gather] + [op.primitive.address for op in operations]),
            costly=np.array([False] * g.INPUT + [True] + [op.primitive.costly for op in operations]),
            planes=np.array([0] * g.FIRST_PRIMITIVE + [op.plane * plane_size for op in operations]),
            inputs=cases.values.ctypes.data + 4 * cases.offsets.astype(np.int64),
            origins=0 if cases.origins is None else cases.origins.ctypes.data + machine.COLUMN,
            block=block,
        )

    def share(self, population: Population) -> tuple[Graph, np.ndarray]:
        return share_subtrees(population.genes, population.lengths, self.language.signatures)

    def outputs(self, population: Population) -> np.ndarray:
        """One row a tree and one column a case."""
        return self.prepare(*self.share(population))(len(self.cases))

    def prepare(self, graph: Graph, roots: np.ndarray) -> Callable[[int], np.ndarray]:
        """A function that gives the outputs on the first so many cases, as their values then are.

        It is for running the same trees on frame after frame, and needs an evaluator without a cache.
        Each call may overwrite the last one's result.
        """
        distinct, rows = np.unique(roots, return_inverse=True)
        outputs = np.empty((len(distinct), len(self.cases)), np.float32)
        sink = _instruction(blocks.store, outputs.ctypes.data + machine.COLUMN)
        plan = self._schedule(graph, distinct, sink, outputs.strides[0])
        no_tallies = np.empty((len(self._bounds) - 1, 0, TALLY_WIDTH))
        order = slice(None) if np.array_equal(distinct, roots) else rows

        def run(count: int) -> np.ndarray:
            self._run(plan, np.minimum(self._bounds, count), no_tallies)
            return outputs[order, :count]

        return run

    def tallier(
        self, tally: machine.BlockFunction, targets: np.ndarray, weights: np.ndarray
    ) -> Callable[[Graph, np.ndarray], np.ndarray]:
        """A function from distinct roots to their sums, which never stores the outputs."""
        columns = [floats(column) for column in (targets, weights)]
        columns.append(block_totals(columns[0], columns[1], self.wiring.block))
        sink = _instruction(tally, machine.TALLY, *columns)

        def run(graph: Graph, roots: np.ndarray, _keep_alive: object = columns) -> np.ndarray:
            sums = np.zeros((len(self._bounds) - 1, len(roots), TALLY_WIDTH))
            self._run(self._schedule(graph, roots, sink, 8 * TALLY_WIDTH), self._bounds, sums)
            return sums.sum(axis=0)

        return run

    def _schedule(self, graph: Graph, roots: np.ndarray, sink: np.ndarray, stride: int) -> Schedule:
        self._schedules += 1
        plan = schedule(graph, roots, sink, stride, self.wiring, self._cache, self._schedules)
        self.executed_nodes += len(plan.instructions) - len(roots)
        return plan

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.threads - 1)

    def _run(self, plan: Schedule, bounds: np.ndarray, sums: np.ndarray) -> None:
        def run_parts(first: int, last: int) -> None:
            scratch = np.empty(plan.scratch_floats, np.float32)
            ends, block = bounds[first : last + 1], self.wiring.block
            machine.execute(plan.instructions, ends, block, self.geometry, scratch, sums[first:last])

        self.in_parallel(run_parts, len(sums), len(plan.instructions) * int(bounds[-1]))

    def in_parallel(self, run_parts: Callable[[int, int], None], parts: int, work: int) -> None:
        """Call `run_parts(first, last)` on as many threads as so many node evaluations repay."""
        threads = max(1, min(self.threads, parts, work // WORK_PER_THREAD))
        own_share, *other_shares = pairwise(k * parts // threads for k in range(threads + 1))
        others = [self._pool.submit(run_parts, *share) for share in other_shares]
        try:
            run_parts(*own_share)
        finally:
            # The other threads write to arrays that would be freed if we left early.
            if others:
                wait(others)
        for other in others:
            other.result()
        for primitive in self._callbacks:
            if primitive.failures:
                failure, primitive.failures[:] = primitive.failures[0], []
                self._cache.keys[:] = 0
                raise failure
