"""A language: the primitives and inputs that programs are made of, as DEAP and as the kernels see them."""

import keyword
import math
import re
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from deap import gp

from gpvision.errors import InputError
from gpvision.gp.kernels import genes as g
from gpvision.gp.language.deap_nodes import CUTOUT, OwnName, Pixels, Region, ephemeral
from gpvision.gp.language.operations import built_in, find_primitive
from gpvision.gp.language.primitives import Primitive, RegionPrimitive


class Coordinate(float):
    """The type of a region's corners when they are fixed: a constant, and never a computed value."""


TYPES = (float, bool, Coordinate)
_NOT_FINITE = (math.inf, -math.inf, math.nan)


def shortest_decimal(value: float | np.float32) -> float:
    """That gives the same float32 back, such as 0.1 for 0.10000000149."""
    return float(str(np.float32(value)))


class Operation(NamedTuple):
    """A primitive as one language uses it, with types from its `types`. A region gives one for each plane."""

    name: str
    primitive: Primitive
    arguments: tuple[Any, ...]
    returns: Any = float
    plane: int = 0


class Language:
    """What trees are made of: primitives, inputs and constants. `pset` is the same as a DEAP primitive set.

    Parameters
    ----------
    primitives : their names or symbols.
    shape : one case's: (columns,), (height, width) or (planes, height, width).
    names : of a table's columns or a stack's planes. An unnamed input is `Att[x]`, counted in C order.
    constants : the range of new constants.
    fixed_corners : whether a region's corners are whole constants rather than subtrees.
    """

    # What genes' signatures count as types, and the place among them of what a tree gives.
    types: Sequence[Hashable] = TYPES
    root = g.REAL_TYPE
    gives_numbers = True

    def __init__(
        self,
        primitives: Sequence[str | Primitive],
        shape: int | Sequence[int],
        names: Sequence[str] | None = None,
        *,
        constants: Sequence[float] = (-1.0, 1.0),
        fixed_corners: bool = False,
    ) -> None:
        self.primitives = tuple(
            dict.fromkeys(find_primitive(each) if isinstance(each, str) else each for each in primitives)
        )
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
            return [Operation(primitive.name, primitive, primitive.arguments, primitive.returns)]
        if len(self.shape) == 1:
            raise InputError(f"{primitive.name} reads a region, so it needs cutouts and not a table")
        corners = (Coordinate if self.fixed_corners else float,) * 4
        if len(self.shape) == 2:
            return [Operation(primitive.name, primitive, corners)]
        plain_names = self.names and all(name.isidentifier() and name.isascii() for name in self.names)
        planes = enumerate(self.names if self.names and plain_names else map(str, range(self.shape[0])))
        return [
            Operation(f"{primitive.name}_{name}", primitive, corners, float, plane) for plane, name in planes
        ]

    def changed(self, **arguments: Any) -> "Language":
        """A language like this one, but for those arguments of the constructor."""
        own: dict[str, Any] = self.state() | {"primitives": self.primitives}
        return Language(**own | arguments)

    def state(self) -> dict[str, Any]:
        """The constructor's arguments, as plain JSON values."""
        return {
            "primitives": [primitive.name for primitive in self.primitives],
            "shape": list(self.shape),
            "names": None if self.names is None else list(self.names),
            "constants": list(self.constants),
            "fixed_corners": self.fixed_corners,
        }

    def __reduce__(self) -> tuple[Callable[..., "Language"], tuple[Any, ...]]:
        return partial(Language, **self.state()), ()

    def extended(self, *primitives: str) -> "Language":
        """This language with those built-in primitives too. The opcodes so far keep their meaning."""
        added = [built_in(name) for name in primitives if name not in self.built_in_opcodes]
        return self.changed(primitives=[*self.primitives, *added])

    @property
    def built_in_opcodes(self) -> dict[str, int]:
        """By meaning, of the built-in primitives on its numbers."""
        operations = enumerate(self.operations, g.FIRST_PRIMITIVE)
        return {op.primitive.meaning: code for code, op in operations if op.returns in self.types[:2]}

    def input_text(self, index: int) -> str:
        """How a program's text spells an input."""
        return self._column_texts[index] if self.names and len(self.shape) == 1 else f"Att[{index}]"

    @cached_property
    def _column_texts(self) -> list[str]:
        """Each name as a Python identifier of its own, since DEAP compiles and splits a tree's text."""
        names, taken = self.names or (), {"Att", "inf", "nan", *self.opcodes, *keyword.kwlist}
        plain = {name for name in names if name.isidentifier()} - taken
        texts = []
        for name in names:
            joined = re.sub(r"\W+", "_", name, flags=re.A).strip("_")
            text = name if name in plain else re.sub(r"^(?=\d|$)", "_", joined)
            while name not in plain and (text in taken or text in plain):
                text += "_"
            taken.add(text)
            texts.append(text)
        return texts

    @cached_property
    def input_indices(self) -> dict[str, int]:
        return {self.input_text(index): index for index in range(self.input_count)}

    @property
    def subtypes(self) -> np.ndarray:
        """Whether a value of the row's type may stand where the column's is asked for."""
        return np.eye(len(self.types), dtype=bool)

    @property
    def leaf_types(self) -> Sequence[int]:
        return range(len(self.types))

    @cached_property
    def signatures(self) -> np.ndarray:
        """One row an opcode, with the columns that `kernels.genes` names."""
        arity = max([g.MAX_ARITY, *(len(op.arguments) for op in self.operations)])
        table = np.zeros((g.FIRST_PRIMITIVE + len(self.operations), g.ARGUMENTS + arity), np.int64)
        table[: g.FIRST_PRIMITIVE, g.RETURNS] = g.REAL_TYPE, g.BOOLEAN_TYPE, g.COORDINATE_TYPE, g.REAL_TYPE
        for row, op in zip(table[g.FIRST_PRIMITIVE :], self.operations, strict=True):
            row[g.ARITY], row[g.RETURNS] = len(op.arguments), self.types.index(op.returns)
            row[g.ARGUMENTS :][: len(op.arguments)] = list(map(self.types.index, op.arguments))
        return table

    def constant_node(self, gene: int, ephemeral: Any, kind: type) -> gp.Terminal:
        """Of the class `ephemeral`, if there is one, so that `mutEphemeral` finds it."""
        value = shortest_decimal(g.value_of(gene))
        if kind is bool:
            value = bool(value)
        elif kind is Coordinate and value.is_integer():
            value = int(value)
        if ephemeral is None:
            return gp.Terminal(value, False, kind)
        node = ephemeral.__new__(ephemeral)
        node.value = value
        return node

    def _ephemeral(self, kind: type) -> Any:
        bounds = self.constants if kind is float else (0, max(self.shape[-2:]) - 1)
        return None if kind is bool else ephemeral(kind, *bounds)

    @cached_property
    def pset(self) -> gp.PrimitiveSetTyped:
        """The typed set for DEAP's own functions. Every type has a terminal. `gp.compile` gives a function of a
        case, or of named columns."""
        pset = gp.PrimitiveSetTyped("program", [], float)
        for op in self.operations:
            function: Any = op.primitive
            if isinstance(function, RegionPrimitive):
                function = Region(function, self.shape, op.plane)
            pset.addPrimitive(function, op.arguments, op.returns, OwnName(op.name))
        for truth in (False, True):
            pset.addTerminal(truth, bool)
        inputs = {text: gp.Terminal(text, True, float) for text in self.input_indices}
        pset.terminals[float] += [*inputs.values(), self._ephemeral(float)]
        corners = range(max(self.shape[-2:]) if self.fixed_corners else 0)
        pset.terminals[Coordinate] += [self._ephemeral(Coordinate)] * self.fixed_corners
        # `from_string` looks here before it evaluates a word, and takes no int for a float.
        genes = [g.constant_gene(g.COORDINATE, each) for each in corners]
        genes += [g.constant_gene(g.CONSTANT, each) for each in _NOT_FINITE]
        pset.mapping |= inputs | {node.format(): node for node in map(self.node, genes)}
        pset.context |= {"inf": math.inf, "nan": math.nan, "Att": Pixels(self.shape)}
        pset.terms_count += self.input_count + 1
        pset.arguments = [CUTOUT] if len(self.shape) > 1 else list(inputs) if self.names else ["Att"]
        pset.language = self
        return pset

    @cached_property
    def _deap_primitives(self) -> list[gp.Primitive]:
        return [gp.Primitive(OwnName(op.name), list(op.arguments), op.returns) for op in self.operations]

    def node(self, gene: int) -> gp.Primitive | gp.Terminal:
        opcode = g.opcode_of(gene)
        if opcode >= g.FIRST_PRIMITIVE:
            return self._deap_primitives[opcode - g.FIRST_PRIMITIVE]
        if opcode == g.INPUT:
            return gp.Terminal(self.input_text(g.payload_of(gene)), True, float)
        return self.constant_node(gene, self._ephemeral(TYPES[opcode]), TYPES[opcode])

    def genes_of(self, tree: Any) -> list[int]:
        return list(map(self._gene_of, tree))

    def _gene_of(self, node: gp.Primitive | gp.Terminal) -> int:
        if node.arity and node.name in self.opcodes:
            opcode = self.opcodes[node.name]
            is_foreign = not isinstance(node.name, OwnName)
            if is_foreign and self.operations[opcode - g.FIRST_PRIMITIVE].primitive.meaning:
                raise InputError(
                    f"this tree's {node.name!r} is from another primitive set, and may not mean what ours does; "
                    f"give that set in place of the language, or build trees from `language.pset`"
                )
            return opcode
        if node.arity or (isinstance(node.value, str) and node.value not in self.input_indices):
            raise InputError(f"{node.name} is not part of this language")
        if isinstance(node.value, str):
            return g.gene_of(g.INPUT, self.input_indices[node.value])
        return g.constant_gene(TYPES.index(node.ret), node.value)

    def encode(self, tree: Any) -> np.ndarray:
        """A DEAP tree's genes. It must be whole, as the kernels trust it."""
        with np.errstate(over="ignore"):
            genes = np.array(self.genes_of(tree), np.int64)
        if not g.is_whole(genes, self.signatures):
            raise InputError("the nodes do not form one whole tree")
        return genes
