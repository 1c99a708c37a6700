"""A map's formula, or a decision's team, as one loop, so that its intermediate values never reach memory.

The loop is written in LLVM's vector instructions. Given it as Python, numba compiles for far longer, and
vectorises neither reads from a coarser level nor a loop that skips most pixels.
"""

import hashlib
from functools import cache, partial
from typing import Any, NamedTuple, TypeGuard

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gpvision.gp import Program, Team
from gpvision.gp.evaluation.compiled import can_emit, emit_tree
from gpvision.gp.kernels.machine import Words, compile_block_function
from gpvision.gp.language.nodes import Call, Input, Node, nest, walk
from gpvision.jit import specialised
from gpvision.vision.planes.graph import SCALAR, Graph, Plane
from gpvision.vision.planes.store import ADDRESS, COLUMNS, HEIGHT, LANES, WIDTH, Store

_I8, _I32, _I64 = map(ir.IntType, (8, 32, 64))
_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(_I32, LANES)
_ZEROS = _FLOATS([0.0] * LANES)


class _Loop(NamedTuple):
    """All that the machine code depends on. Plane 0 is the output, and the inputs follow."""

    # Its inputs are the planes' numbers.
    formula: Node
    dtypes: tuple[str, ...]
    # How many levels coarser than the output each plane is, or None for a scalar.
    depths: tuple[int | None, ...]
    decides: bool


def can_fuse(team: object) -> TypeGuard[Team]:
    return isinstance(team, Team) and can_emit(team.language)


def fused(plane: Plane, program: Program, graph: Graph, store: Store) -> Any:
    """Machine code that takes pointers to the store's rows for the output and the inputs, and to its table."""
    names = plane.name, *plane.inputs

    def on_planes(node: Node) -> Node:
        if isinstance(node, Input):
            return Input(names.index((program.language.names or plane.inputs)[node.index], 1))
        return Call(node.operation, tuple(map(on_planes, node.arguments))) if isinstance(node, Call) else node

    formula = on_planes(nest(program.genes, program.language))
    depths = tuple(None if graph[name].level == SCALAR else graph[name].level - plane.level for name in names)
    dtypes = tuple(store[name].dtype.name for name in names)
    return _compile(_Loop(formula, dtypes, depths, plane.operation == "decide"))


@cache
def _compile(loop: _Loop) -> Any:
    @intrinsic
    def body(_typing: Any, rows: Any, table: Any) -> Any:
        return types.void(rows, table), lambda context, builder, _, given: _emit(
            loop, context, builder, *given
        )

    words = [
        getattr(node.operation.primitive, "digest", None) if isinstance(node, Call) else node
        for node in walk(loop.formula)
    ]
    name = "loop_" + hashlib.sha256(repr((words, loop[1:])).encode()).hexdigest()[:16]
    return compile_block_function(specialised(_run, name, _body=body), cache=None not in words)


_body: Any = None


def _run(rows: Words, table: Words) -> None:
    _body(rows, table)


def _emit(loop: _Loop, context: Any, do: Any, rows: Any, table: Any) -> None:
    """A row's last vector spills into the next row, which is written later, or into the store's padding."""

    def column(plane: int, which: int) -> Any:
        row = do.load(do.gep(rows, [_I64(plane)]))
        return do.load(do.gep(table, [do.add(do.mul(row, _I64(COLUMNS)), _I64(which))]))

    planes = [
        _Pixels(do, column(k, ADDRESS), column(k, WIDTH), dtype, depth)
        for k, (dtype, depth) in enumerate(zip(loop.dtypes, loop.depths, strict=True))
    ]
    height, width = column(0, HEIGHT), column(0, WIDTH)
    if not loop.decides:  # As one long row, since a map may overwrite its input.
        height, width = _I64(1), do.mul(height, width)
    with (
        cgutils.for_range(do, height) as (y, _),
        cgutils.for_range_slice(do, _I64(0), width, _I64(LANES)) as (x, _),
    ):
        value = partial(emit_tree, context, do, loop.formula, lambda k: planes[k].read(y, x), LANES)
        if loop.decides:
            asked, otherwise = do.fcmp_ordered(">", planes[1].read(y, x), _ZEROS), planes[2].read(y, x)
            planes[0].write(y, x, otherwise)
            with do.if_then(cgutils.is_not_null(do, do.bitcast(asked, ir.IntType(LANES)))):
                planes[0].write(y, x, do.select(asked, value(), otherwise))
        else:
            planes[0].write(y, x, value())


class _Pixels:
    """Emits reads and writes of a plane, as the floats that lie under the output's pixels from (y, x) on."""

    def __init__(self, do: Any, address: Any, width: Any, dtype: str, depth: int | None) -> None:
        self._do, self._width, self._dtype, self._depth = do, width, dtype, depth or 0
        self._vector = _FLOATS if dtype == "float32" else ir.VectorType(_I8, LANES)
        self._first = do.inttoptr(address, self._vector.element.as_pointer())
        # Read before the loop, so that arithmetic on scalars alone is moved out of it.
        self._scalar = self._load(_I64(0), _I64(0), [0] * LANES) if depth is None else None

    def read(self, y: Any, x: Any) -> Any:
        return self._scalar or self._load(y, x, [lane >> self._depth for lane in range(LANES)])

    def write(self, y: Any, x: Any, values: Any) -> None:
        if self._dtype != "float32":
            values = self._do.trunc(self._do.fptosi(values, _INTEGERS), self._vector)
        self._do.store(values, self._place(y, x), align=1)

    def _load(self, y: Any, x: Any, lanes: list[int]) -> Any:
        values = self._do.load(self._place(y, x), align=1)
        if self._dtype != "float32":
            values = (self._do.uitofp if self._dtype == "uint8" else self._do.sitofp)(values, _FLOATS)
        return self._do.shuffle_vector(values, values, _INTEGERS(lanes))

    def _place(self, y: Any, x: Any) -> Any:
        do, depth = self._do, _I64(self._depth)
        index = do.add(do.mul(do.lshr(y, depth), self._width), do.lshr(x, depth))
        return do.bitcast(do.gep(self._first, [index]), self._vector.as_pointer())
