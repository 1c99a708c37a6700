"""What a primitive is, and how one is registered."""

import ctypes
import keyword
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from string import Template
from typing import Any, NamedTuple

import numpy as np
from numba.core.errors import NumbaError
from numba.extending import is_jitted

from gpvision.errors import InputError
from gpvision.gp.kernels import blocks, machine
from gpvision.gp.kernels.genes import MAX_ARITY
from gpvision.gp.registry import Registry

SLOTS = "abcd"


class Spelling(NamedTuple):
    """A primitive in each export's language, as templates in which $a, $b, $c and $d are its arguments.

    `python` works on NumPy arrays of float32 and bool, with `np` and `f32`; `c` on floats and ints, with
    <math.h>; and `sympy` on expressions, with `sp`. The formulas `text` and `latex` are a call by default.
    """

    python: str | None = None
    c: str | None = None
    sympy: str | None = None
    text: str | None = None
    latex: str | None = None
    # How tightly a formula holds its arguments, if it is an operator: 4 is a sum's and 5 a product's.
    precedence: int = 9


@dataclass(frozen=True, eq=False)
class Primitive:
    """A function of float32 scalars. A truth is passed and returned as 0 or 1."""

    name: str
    function: Callable[..., Any]
    arguments: tuple[type, ...]
    returns: type = float
    symbol: str | None = None
    # A costly result is worth keeping in memory from one generation to the next.
    costly: bool = False
    spelling: Spelling = field(default_factory=Spelling)

    @cached_property
    def block_function(self) -> Any:
        """The machine code, which must stay referenced for as long as its address is in use."""
        if is_jitted(self.function):
            loop = blocks.elementwise(self.function, len(self.arguments), self.name)
            return machine.compile_block_function(loop, cache=False)
        version = zlib.crc32(
            self.function.__code__.co_code
            + repr((self.function.__code__.co_names, self.function.__code__.co_consts)).encode()
        )
        loop = blocks.elementwise(self.function, len(self.arguments), f"{self.name}_{version:x}")
        return machine.compile_block_function(loop)

    @property
    def address(self) -> int:
        return self.block_function.address


@dataclass(frozen=True, eq=False)
class RegionPrimitive(Primitive):
    """A statistic of the rectangle between the corners (x0, y0) and (x1, y1) of a cutout."""

    # The fold's first value, and whether its last is divided by the number of pixels.
    start: float = 0.0
    mean: bool = False

    @cached_property
    def block_function(self) -> Any:
        return machine.compile_block_function(self.function)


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
            # Copies, since other nodes read the same blocks and the function may work in place.
            arguments = [
                block(machine.ARGUMENT + k).astype(_DTYPES[kind]) for k, kind in enumerate(self.arguments)
            ]
            with np.errstate(all="ignore"):
                block(machine.OUT)[:] = self.function(*arguments)
        except BaseException as failure:
            self.failures.append(failure)


_DTYPES: dict[type, Any] = {float: np.float32, bool: np.bool_}

PRIMITIVES: Registry[Primitive] = Registry("primitive")


def register_primitive(
    name: str,
    function: Callable[..., Any],
    arguments: Sequence[type],
    returns: type = float,
    spelling: Spelling | None = None,
) -> None:
    """Make `function` available under `name` in every list of primitives.

    `function` is either a `numba.njit` function of scalars, which runs as fast as a built-in primitive, or
    any function of NumPy arrays. It must be pure and treat each case alone. `arguments` has one to four
    types, and these and `returns` are `float` or `bool`. Exporting it as Python or C needs a `spelling`.
    """
    if (
        not (name.isidentifier() and name.isascii())
        or keyword.iskeyword(name)
        or name in ("Att", "inf", "nan")
    ):
        raise InputError(f"primitive {name!r}: the name must be a free ASCII identifier")
    if not 1 <= len(arguments) <= MAX_ARITY or not {*arguments, returns} <= {float, bool}:
        raise InputError(f"primitive {name!r}: it needs 1 to {MAX_ARITY} arguments, and types float or bool")
    spelling = spelling or Spelling()
    _check_spelling(name, spelling, SLOTS[: len(arguments)])
    kind = Primitive if is_jitted(function) else NumpyPrimitive
    primitive = kind(name, function, tuple(arguments), returns, costly=True, spelling=spelling)
    _try_out(primitive)
    PRIMITIVES.add(name, primitive)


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
    except (NumbaError, TypeError, ValueError) as error:
        raise InputError(
            f"primitive {primitive.name!r} must be a numba function of {len(samples)} scalars "
            f"or a function of as many arrays, but calling it gave: {error}"
        ) from error
    if shape != (3,):
        raise InputError(f"primitive {primitive.name!r} must return one value a case, not shape {shape}")
