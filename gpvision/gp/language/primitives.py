"""What a primitive is, and how one is registered."""

import ctypes
import hashlib
import keyword
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from itertools import product, zip_longest
from string import Template
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import is_jitted

from gpvision.errors import InputError
from gpvision.gp.kernels import blocks, machine
from gpvision.gp.kernels.genes import MAX_ARITY
from gpvision.gp.kernels.regions import span
from gpvision.gp.language.registry import Registry
from gpvision.simd import emitting as simd
from gpvision.simd.derivatives import chain_rule
from gpvision.simd.tracing import FLOAT32, Expression, Tracer, trace_paths

SLOTS = "abcd"
COSTLY, UNKNOWN_COST = 10, 50
_COSTS = {"divide": 2, "sqrt": 2, "exp": 15, "log": 15, "sin": 15, "cos": 15, "tanh": 100}


class Spelling(NamedTuple):
    """How the exports write a primitive, as templates in which $a, $b, $c and $d are its arguments.

    Parameters
    ----------
    python : works on NumPy arrays of float32 and bool, and may use `np` and `f32`.
    c : works on floats and ints, and may use `<math.h>`.
    sympy : works on expressions, and may use `sp`.
    text, latex : for formulas; by default a call.
    precedence : for an operator, how tightly it holds its arguments: 4 is a sum's and 5 a product's.
    """

    python: str | None = None
    c: str | None = None
    sympy: str | None = None
    text: str | None = None
    latex: str | None = None
    precedence: int = 9


_UNSPELT = Spelling()


@dataclass(frozen=True, eq=False)
class Primitive(ABC):
    """A function that the interpreter applies to each case. There, a truth is a float32 too: 0 or 1."""

    name: str
    function: Callable[..., Any]
    arguments: tuple[type, ...]
    returns: type = float
    symbol: str | None = None
    # The time that it takes, in additions.
    cost: float = 1
    spelling: Spelling = field(default_factory=Spelling)
    # The name of the built-in primitive that it is, whatever it is called. Rules of algebra go by this.
    meaning: str = ""

    @property
    def costly(self) -> bool:
        """Whether its result is worth keeping in memory from one generation to the next."""
        return self.cost >= COSTLY

    @property
    def chain_rules(self) -> Sequence[Any]:
        """For each argument, the block function that hands a derivative down to it, or None."""
        return ()

    @cached_property
    @abstractmethod
    def block_function(self) -> Any:
        """The machine code, which must stay referenced for as long as its address is in use."""

    @property
    def address(self) -> int:
        return self.block_function.address

    def __call__(self, *arguments: Any) -> Any:
        """As the engine computes it, on numbers or arrays. This is what `deap.gp.compile` calls."""
        with np.errstate(all="ignore"):
            # Copies, since other nodes read the same values and a user's function may work in place.
            typed = (
                np.array(each, _DTYPES[kind])[()]
                for each, kind in zip(arguments, self.arguments, strict=True)
            )
            return np.asarray(self._on_arrays(*typed), _DTYPES[self.returns])[()]

    def _on_arrays(self, *arrays: Any) -> Any:
        return self.function(*arrays)


@dataclass(frozen=True, eq=False)
class CompiledPrimitive(Primitive):
    """One that can be part of any compiled loop."""

    @property
    @abstractmethod
    def digest(self) -> str | None:
        """The same for the same machine code in any process; None if that cannot be told."""

    @abstractmethod
    def emit(self, context: Any, builder: Any, operands: Sequence[Any], lanes: int = 0) -> Any:
        """LLVM instructions for the float32 result, on single operands or on vectors of `lanes`."""

    @cached_property
    def block_function(self) -> Any:
        loop = blocks.elementwise(self.emit, len(self.arguments), f"primitive_{self.digest}")
        return machine.compile_block_function(loop, cache=self.digest is not None)


@dataclass(frozen=True, eq=False)
class TracedPrimitive(CompiledPrimitive):
    """A NumPy function that `tracing` can record. Its machine code and its exports all follow that record."""

    @cached_property
    def expression(self) -> Expression:
        return trace_paths(self.function, [_DTYPES[kind] for kind in self.arguments], _DTYPES[self.returns])

    def _on_arrays(self, *arrays: Any) -> Any:
        """A user's function may have been written for Python's numbers, so its record stands in for it."""
        return self.function(*arrays) if self.meaning else _evaluated(self.expression, arrays)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.arguments, self.expression)).encode()).hexdigest()[:12]

    def emit(self, context: Any, builder: Any, operands: Sequence[Any], lanes: int = 0) -> Any:
        return self._emit(self.expression, context, builder, operands, lanes)

    def _emit(
        self, expression: Expression, _context: Any, builder: Any, operands: Sequence[Any], lanes: int
    ) -> Any:
        zero = simd.constant(0, FLOAT32, lanes)
        typed = [
            builder.fcmp_unordered("!=", operand, zero) if kind is bool else operand
            for operand, kind in zip_longest(operands, self.arguments)
        ]
        result = simd.emit(builder, expression, typed, lanes)
        return result if expression.dtype == FLOAT32 else builder.uitofp(result, zero.type)

    @cached_property
    def chain_rules(self) -> Sequence[Any]:
        # After the four arguments, such a function reads the derivative so far and this primitive's own output.
        seed, output = (Tracer(Expression("argument", FLOAT32, value=MAX_ARITY + k)) for k in range(2))
        rules = [chain_rule(self.expression, k, seed, output) for k in range(len(self.arguments))]
        return [
            rule
            and machine.compile_block_function(
                blocks.elementwise(partial(self._emit, rule), MAX_ARITY + 2, f"slope_{k}_{self.digest}")
            )
            for k, rule in enumerate(rules)
        ]


@dataclass(frozen=True, eq=False)
class NumbaPrimitive(CompiledPrimitive):
    """A `numba.njit` function of scalars."""

    digest = None

    def emit(self, context: Any, builder: Any, operands: Sequence[Any], lanes: int = 0) -> Any:
        function, signature = self.function, types.float32(types.UniTuple(types.float32, len(operands)))

        def on_case(values: Any) -> Any:
            return function(*values)

        def call(*singles: Any) -> Any:
            return context.compile_internal(
                builder, on_case, signature, [cgutils.pack_array(builder, singles)]
            )

        return simd.by_lane(builder, call, *operands)


@dataclass(frozen=True, eq=False)
class RegionPrimitive(Primitive):
    """A statistic of the rectangle between the corners (x0, y0) and (x1, y1) of a cutout."""

    fold: Callable[..., Any] = np.add
    # The fold's first value, and whether its last is divided by the number of pixels.
    start: float = 0.0
    mean: bool = False

    @cached_property
    def block_function(self) -> Any:
        return machine.compile_block_function(self.function)

    def of_plane(self, plane: np.ndarray, *corners: float) -> np.float32:
        x0, y0, x1, y1 = map(np.float32, corners)
        (top, rows), (left, columns) = span(y0, y1, plane.shape[0]), span(x0, x1, plane.shape[1])
        pixels = plane[top : top + rows, left : left + columns].astype(np.float32)
        start = np.float32(self.start)
        with np.errstate(all="ignore"):
            columns_folded: Any = reduce(self.fold, pixels, start)
            total = reduce(self.fold, columns_folded, start)
        return total / np.float32(pixels.size) if self.mean else total


@dataclass(frozen=True, eq=False)
class PythonPrimitive(Primitive):
    """A function of any types, which is called for one case at a time. No kernel can run it."""

    function: Any
    cost: float = 100 * UNKNOWN_COST

    @cached_property
    def block_function(self) -> Any:
        raise InputError(
            f"{self.name} runs only in Python, so trees of this set cannot be compiled or pruned"
        )


class LeafPrimitive(PythonPrimitive):
    """A leaf of another type than the kernels'. Its gene's payload says which."""


@dataclass(frozen=True, eq=False)
class NumpyPrimitive(Primitive):
    """A function of float32 arrays, which the interpreter calls back for each block of cases."""

    # An exception cannot cross machine code, so it waits here for the evaluator.
    failures: list[BaseException] = field(default_factory=list)

    @cached_property
    def block_function(self) -> Any:
        words = ctypes.POINTER(ctypes.c_int64)
        return ctypes.CFUNCTYPE(None, words, words)(self._apply)

    @property
    def address(self) -> int:
        return ctypes.cast(self.block_function, ctypes.c_void_p).value or 0

    def _apply(self, instruction: machine.Words, context: machine.Words) -> None:
        def block(column: int) -> np.ndarray:
            floats = ctypes.c_float * context[machine.COUNT]
            return np.frombuffer(floats.from_address(machine.address_of(instruction, column, context)), "f4")

        try:
            block(machine.OUT)[:] = self(*(block(machine.ARGUMENT + k) for k in range(len(self.arguments))))
        except BaseException as failure:
            self.failures.append(failure)


_DTYPES: dict[type, Any] = {float: np.float32, bool: np.bool_}
_SAMPLES: dict[type, Any] = {float: (0.0, 1.0, -2.5, 0.375, 7.0), bool: (np.False_, np.True_)}

PRIMITIVES: Registry[Primitive] = Registry("primitive")


def register_primitive(
    name: str,
    function: Callable[..., Any],
    arguments: Sequence[type],
    returns: type = float,
    spelling: Spelling | None = None,
) -> None:
    """Add a function that trees can use.

    One that `gpvision.simd.tracing` can record is compiled, differentiated and exported like a built-in one.

    Parameters
    ----------
    name : what the setting `primitives` calls it.
    function : a function of NumPy arrays, or a `numba.njit` function of scalars. It must be pure, and treat each
        case alone.
    arguments, returns : one to four types, and one more. Each is `float` or `bool`.
    spelling : how the exports write it. Python and C need this only if the function cannot be recorded.
    """
    is_free = not keyword.iskeyword(name) and name not in ("Att", "inf", "nan")
    if not (name.isidentifier() and name.isascii() and is_free):
        raise InputError(f"primitive {name!r}: the name must be a free ASCII identifier")
    if not 1 <= len(arguments) <= MAX_ARITY or not {*arguments, returns} <= {float, bool}:
        raise InputError(f"primitive {name!r}: it needs 1 to {MAX_ARITY} arguments, and types float or bool")
    spelling = spelling or Spelling()
    _check_spelling(name, spelling, SLOTS[: len(arguments)])
    PRIMITIVES.add(name, primitive_for(name, function, tuple(arguments), returns, spelling))


def primitive_for(
    name: str,
    function: Callable[..., Any],
    arguments: tuple[type, ...],
    returns: type,
    spelling: Spelling = _UNSPELT,
) -> Primitive:
    """The fastest kind of primitive that can run a user's function."""
    if not is_jitted(function):
        traced = TracedPrimitive(name, function, arguments, returns, spelling=spelling)
        with suppress(Exception):  # A user's function may fail in any way on what is no array.
            if agrees_with_its_function(traced):
                return replace(traced, cost=cost_of(traced.expression))
    kind = NumbaPrimitive if is_jitted(function) else NumpyPrimitive
    primitive = kind(name, function, arguments, returns, cost=UNKNOWN_COST, spelling=spelling)
    _try_out(primitive)
    return primitive


def agrees_with_its_function(primitive: Primitive) -> bool:
    """Whether it gives what its function does on single numbers, on those samples that the function takes.

    A function that catches errors may go another way on arrays, or on the stand-ins that trace it.
    """
    cases = list(product(*(_SAMPLES[kind] for kind in primitive.arguments)))
    found = np.broadcast_to(primitive(*zip(*cases, strict=True)), len(cases))
    wanted = found.copy()
    for row, case in enumerate(cases):
        with suppress(Exception), np.errstate(all="ignore"):
            wanted[row] = primitive.function(*case)
    return np.allclose(found, wanted, rtol=1e-4, atol=1e-6, equal_nan=True)


def _evaluated(node: Expression, arguments: Sequence[Any]) -> Any:
    if node.operation == "argument":
        return arguments[int(node.value)]
    operands = [_evaluated(each, arguments) for each in node.operands] or [node.value]
    converts = node.operation in ("cast", "constant")
    return (node.dtype.type if converts else getattr(np, node.operation))(*operands)


def cost_of(expression: Expression) -> float:
    def operations(node: Expression) -> set[Expression]:
        return {node}.union(*map(operations, node.operands)) if node.operands else set()

    return max(1, sum(_COSTS.get(node.operation, 1) for node in operations(expression)))


def _check_spelling(name: str, spelling: Spelling, slots: str) -> None:
    for target, text in spelling._asdict().items():
        template = Template(text if isinstance(text, str) else "")
        if not template.is_valid() or not {*template.get_identifiers()} <= {*slots}:
            allowed = ", ".join(f"${slot}" for slot in slots)
            raise InputError(f"primitive {name!r}: its {target} spelling {text!r} may use only {allowed}")


def _try_out(primitive: Primitive) -> None:
    """Fail now, rather than in the middle of a run."""
    samples = [np.array([0, 1, -2.5], np.float32).astype(_DTYPES[kind]) for kind in primitive.arguments]
    try:
        _ = primitive.address
        with np.errstate(all="ignore"):
            shape = np.shape(primitive.function(*samples)) if isinstance(primitive, NumpyPrimitive) else (3,)
    except Exception as error:
        raise InputError(
            f"primitive {primitive.name!r} must be a numba function of {len(samples)} scalars "
            f"or a function of as many arrays, but calling it gave: {error}"
        ) from error
    if shape != (3,):
        raise InputError(f"primitive {primitive.name!r} must return one value a case, not shape {shape}")
