"""A program as nested, immutable nodes: the form in which it is rewritten and written out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels.regions import span
from gpvision.gp.language.language import TYPES, Language, Operation
from gpvision.gp.language.primitives import LeafPrimitive, PythonPrimitive, RegionPrimitive


@dataclass(frozen=True)
class Constant:
    """`value` is a float32's, and 0 or 1 for a truth."""

    value: float
    kind: type = float


@dataclass(frozen=True)
class Input:
    index: int


@dataclass(frozen=True)
class Leaf:
    """An argument or a terminal of a user's primitive set, of a type that the kernels do not have."""

    operation: Operation
    payload: int


@dataclass(frozen=True)
class Call:
    operation: Operation
    arguments: tuple["Node", ...]

    @property
    def name(self) -> str:
        """The built-in primitive's, whichever plane it reads. A user's has none, whatever it is called."""
        return self.operation.primitive.meaning

    @property
    def reads_region(self) -> bool:
        return isinstance(self.operation.primitive, RegionPrimitive)

    @cached_property
    def _hash(self) -> int:
        return hash((self.operation.name, self.arguments))

    def __hash__(self) -> int:
        return self._hash


Node = Constant | Input | Leaf | Call


def nest(genes: np.ndarray, language: Language) -> Node:
    stack: list[Node] = []
    for gene in reversed(genes.tolist()):
        opcode = g.opcode_of(gene)
        if opcode >= g.FIRST_PRIMITIVE:
            operation = language.operations[opcode - g.FIRST_PRIMITIVE]
            arguments = tuple(stack.pop() for _ in operation.arguments)
            is_leaf = isinstance(operation.primitive, LeafPrimitive)
            stack.append(Leaf(operation, g.payload_of(gene)) if is_leaf else Call(operation, arguments))
        elif opcode == g.INPUT:
            stack.append(Input(g.payload_of(gene)))
        else:
            stack.append(Constant(float(g.value_of(gene)), TYPES[opcode]))
    return stack[0]


def flatten(root: Node, language: Language) -> np.ndarray:
    """The genes that `nest` would turn into `root`."""
    opcodes = {operation: code for code, operation in enumerate(language.operations, g.FIRST_PRIMITIVE)}

    def gene(node: Node) -> int:
        if isinstance(node, Call):
            return opcodes[node.operation]
        if isinstance(node, Leaf):
            return g.gene_of(opcodes[node.operation], node.payload)
        if isinstance(node, Input):
            return g.gene_of(g.INPUT, node.index)
        return g.constant_gene(TYPES.index(node.kind), node.value)

    return np.array([gene(node) for node in walk(root)], np.int64)


def children(node: Node) -> tuple[Node, ...]:
    return node.arguments if isinstance(node, Call) else ()


def walk(root: Node) -> Iterator[Node]:
    """Every node in prefix order, which is a `Program`'s order."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        yield node
        waiting.extend(reversed(children(node)))


def size(root: Node) -> int:
    return sum(1 for _ in walk(root))


def kind_of(node: Node) -> type:
    if isinstance(node, Call):
        return node.operation.primitive.returns
    return node.kind if isinstance(node, Constant) else float


def is_constant(root: Node) -> bool:
    """Whether the kernels can compute it without a case."""
    if not isinstance(root, Call):
        return isinstance(root, Constant)
    in_kernels = not isinstance(root.operation.primitive, RegionPrimitive | PythonPrimitive)
    return in_kernels and all(map(is_constant, root.arguments))


def pixel_at(corner: float, side: int) -> int:
    """The column or the row that a region's corner comes to, on a cutout with that many."""
    return span(np.float32(corner), np.float32(corner), side)[0]


def fixed_rectangle(node: Node, language: Language) -> tuple[int, int, int, int] | None:
    """The first column and row and the last ones, if the node reads a region whose corners are constants."""
    if not (isinstance(node, Call) and node.reads_region):
        return None
    corners = [each.value for each in node.arguments if isinstance(each, Constant)]
    if len(corners) < 4:
        return None
    height, width = language.shape[-2:]
    left, right = sorted(pixel_at(x, width) for x in corners[0::2])
    top, bottom = sorted(pixel_at(y, height) for y in corners[1::2])
    return left, top, right, bottom
