"""A language: the primitives and inputs that programs are made of, as DEAP and as the kernels see them."""

import json
import keyword
import math
import random
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from deap import gp

from gpvision.errors import InputError
from gpvision.gp.kernels import genes as g
from gpvision.gp.language.operations import BUILT_IN, find_primitive
from gpvision.gp.language.primitives import Primitive, RegionPrimitive


class Coordinate(float):
    """The type of a region's corners when they are fixed: a constant, and never a computed value."""


TYPES = (float, bool, Coordinate)


class _OwnName(str):
    """A DEAP node names its function and does not hold it, so this tells our `log` from somebody else's."""


class Operation(NamedTuple):
    """A primitive as one language uses it. A region primitive gives one operation for each plane."""

    name: str
    primitive: Primitive
    arguments: tuple[type, ...]
    plane: int = 0


class Language:
    """`shape` is one case's: (columns,), (height, width) or (planes, height, width).

    `names` label a table's columns or a stack's planes. An unnamed input is `Att[x]`, counted in C order.
    With `fixed_corners`, a region's corners are whole constants rather than subtrees.
    """

    def __init__(
        self,
        primitives: Sequence[str],
        shape: int | Sequence[int],
        names: Sequence[str] | None = None,
        *,
        constants: Sequence[float] = (-1.0, 1.0),
        fixed_corners: bool = False,
    ) -> None:
        self.primitives = tuple(dict.fromkeys(find_primitive(name) for name in primitives))
        self.shape = tuple(int(side) for side in np.atleast_1d(shape))
        self.names = None if names is None else tuple(map(str, names))
        self.constants = (float(constants[0]), float(constants[1]))
        self.fixed_corners = fixed_corners
        self.input_count = math.prod(self.shape)
        if self.names is not None and (len(self.shape) == 2 or len({*self.names}) != self.shape[0]):
            raise InputError(f"cases of shape {self.shape} need one distinct name a column or plane")
        self.operations = tuple(op for primitive in self.primitives for op in self._operations(primitive))
        self.opcodes = {op.name: code for code, op in enumerate(self.operations, g.FIRST_PRIMITIVE)}

    def _operations(self, primitive: Primitive) -> list[Operation]:
        if not isinstance(primitive, RegionPrimitive):
            return [Operation(primitive.name, primitive, primitive.arguments)]
        if len(self.shape) == 1:
            raise InputError(f"{primitive.name} reads a region, so it needs cutouts and not a table")
        corners = (Coordinate if self.fixed_corners else float,) * 4
        if len(self.shape) == 2:
            return [Operation(primitive.name, primitive, corners)]
        plain_names = self.names and all(name.isidentifier() and name.isascii() for name in self.names)
        planes = enumerate(self.names if self.names and plain_names else map(str, range(self.shape[0])))
        return [Operation(f"{primitive.name}_{name}", primitive, corners, plane) for plane, name in planes]

    def state(self) -> dict[str, Any]:
        """The constructor's arguments, as plain JSON values."""
        return {
            "primitives": [primitive.name for primitive in self.primitives],
            "shape": list(self.shape),
            "names": None if self.names is None else list(self.names),
            "constants": list(self.constants),
            "fixed_corners": self.fixed_corners,
        }

    def __reduce__(self) -> tuple[Callable[[], "Language"], tuple[()]]:
        return partial(Language, **self.state()), ()

    def extended(self, *primitives: str) -> "Language":
        """This language with more primitives. The opcodes so far keep their meaning."""
        state = self.state()
        state["primitives"] += primitives
        return Language(**state)

    def input_text(self, index: int) -> str:
        """How a program's text spells an input: by its name, in quotes if need be."""
        if self.names is None or len(self.shape) > 1:
            return f"Att[{index}]"
        name = self.names[index]
        plain = name.isidentifier() and not keyword.iskeyword(name) and name not in ("Att", "inf", "nan")
        return name if plain and name not in self.opcodes else json.dumps(name, ensure_ascii=False)

    @cached_property
    def input_indices(self) -> dict[str, int]:
        return {self.input_text(index): index for index in range(self.input_count)}

    @cached_property
    def signatures(self) -> np.ndarray:
        """One row an opcode, with the columns that `kernels.genes` names."""
        table = np.zeros((g.FIRST_PRIMITIVE + len(self.operations), g.ARGUMENTS + g.MAX_ARITY), np.int64)
        table[: g.FIRST_PRIMITIVE, g.RETURNS] = g.REAL_TYPE, g.BOOLEAN_TYPE, g.COORDINATE_TYPE, g.REAL_TYPE
        table[: g.FIRST_PRIMITIVE, g.LEAST_SIZE] = 1
        # A truth should come from a comparison, so growth keeps room for the smallest one.
        tests = [op for op in self.operations if op.primitive.returns is bool and bool not in op.arguments]
        if tests:
            table[g.TRUTH, [g.LEAST_SIZE, g.LEAST_HEIGHT]] = 1 + min(len(op.arguments) for op in tests), 1
        for row, op in zip(table[g.FIRST_PRIMITIVE :], self.operations, strict=True):
            kinds = [TYPES.index(kind) for kind in op.arguments]
            row[g.ARITY], row[g.RETURNS] = len(kinds), TYPES.index(op.primitive.returns)
            row[g.LEAST_SIZE] = 1 + table[kinds, g.LEAST_SIZE].sum()
            row[g.LEAST_HEIGHT] = 1 + table[kinds, g.LEAST_HEIGHT].max()
            row[g.ARGUMENTS : g.ARGUMENTS + len(kinds)] = kinds
        return table

    @cached_property
    def pset(self) -> gp.PrimitiveSetTyped:
        """The typed set for DEAP's own generators and operators. Every type has a terminal."""
        pset = gp.PrimitiveSetTyped("program", [], float)
        for op in self.operations:
            pset.addPrimitive(op.primitive, op.arguments, op.primitive.returns, _OwnName(op.name))
        for truth in (False, True):
            pset.addTerminal(truth, bool)
        pset.terminals[float] += [gp.Terminal(text, True, float) for text in self.input_indices]
        pset.terminals[float].append(_ephemeral(float, random.uniform, *self.constants))
        if self.fixed_corners:
            pset.terminals[Coordinate].append(_ephemeral(Coordinate, random.randrange, max(self.shape[-2:])))
        pset.terms_count += self.input_count + 1
        pset.arguments = list(self.input_indices) if self.names and len(self.shape) == 1 else ["Att"]
        return pset

    @cached_property
    def _deap_primitives(self) -> list[gp.Primitive]:
        return [
            gp.Primitive(_OwnName(op.name), list(op.arguments), op.primitive.returns)
            for op in self.operations
        ]

    def node(self, gene: int) -> gp.Primitive | gp.Terminal:
        opcode = g.opcode_of(gene)
        if opcode >= g.FIRST_PRIMITIVE:
            return self._deap_primitives[opcode - g.FIRST_PRIMITIVE]
        if opcode == g.INPUT:
            return gp.Terminal(self.input_text(g.payload_of(gene)), True, float)
        # The shortest decimal that gives this float32 back.
        value = float(str(g.value_of(gene)))
        if opcode == g.COORDINATE and value.is_integer():
            return gp.Terminal(int(value), False, Coordinate)
        return gp.Terminal(bool(value) if opcode == g.TRUTH else value, False, TYPES[opcode])

    def gene(self, node: gp.Primitive | gp.Terminal) -> int:
        if node.arity and node.name in self.opcodes:
            if node.name in BUILT_IN and not isinstance(node.name, _OwnName):
                raise InputError(
                    f"this tree's {node.name!r} is from another primitive set, and may not mean what ours does; "
                    f"build trees from `language.pset`, and add your own functions with `register_primitive`"
                )
            return self.opcodes[node.name]
        if node.arity or (isinstance(node.value, str) and node.value not in self.input_indices):
            raise InputError(f"{node.name} is not part of this language")
        if isinstance(node.value, str):
            return g.gene_of(g.INPUT, self.input_indices[node.value])
        with np.errstate(over="ignore"):
            return g.constant_gene(TYPES.index(node.ret), node.value)

    def encode(self, tree: Iterable[gp.Primitive | gp.Terminal]) -> np.ndarray:
        """A DEAP tree's genes. It must be whole, as the kernels trust it."""
        genes = np.array([self.gene(node) for node in tree], np.int64)
        open_holes = 1 + np.cumsum(self.signatures[genes & 0xFFFFFFFF, g.ARITY] - 1)
        if len(genes) == 0 or open_holes[-1] != 0 or np.any(open_holes[:-1] <= 0):
            raise InputError("the nodes do not form one whole tree")
        return genes


def _ephemeral(kind: type, draw: Callable[..., float], *bounds: float) -> type:
    return gp.MetaEphemeral(f"{kind.__name__}_constant", partial(draw, *bounds), kind)
