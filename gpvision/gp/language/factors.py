"""Gather a tree's constant factors, so that a formula on scaled columns can be written in the table's own units.

This is school algebra, which float32 does not quite follow: a product of raw values may even overflow. So whoever
uses the result must check it on the cases.
"""

from collections.abc import Callable, Set
from typing import NamedTuple

import numpy as np

from gpvision.gp.kernels import genes as g
from gpvision.gp.language.language import Language
from gpvision.gp.language.nodes import Call, Constant, Input, Node, size

ONE = Constant(1.0)


class Product(NamedTuple):
    factor: float
    rest: Node


class Factoring:
    """`column(k)` gives what input k stands for. The language must have `mul`.

    Anything divided by 0 is 1, so no factor may pass through a quotient by one of the columns `with_zeros`.
    """

    def __init__(self, language: Language, column: Callable[[int], Product], with_zeros: Set[int]) -> None:
        codes = language.built_in_opcodes.items()
        self._operations = {name: language.operations[code - g.FIRST_PRIMITIVE] for name, code in codes}
        self._column, self._with_zeros = column, with_zeros

    def call(self, name: str, *arguments: Node) -> Call:
        return Call(self._operations[name], arguments)

    def rewritten(self, node: Node) -> Node:
        with np.errstate(all="ignore"):
            return self._times(*self._split(node))

    def _split(self, node: Node) -> Product:
        if isinstance(node, Input):
            return self._column(node.index)
        if isinstance(node, Constant) and node.kind is float:
            return Product(np.float64(node.value), ONE)
        if not isinstance(node, Call):
            return Product(1.0, node)
        parts = list(map(self._split, node.arguments))
        (_, left), (_, right) = parts[0], parts[-1]
        # Unlike Python's numbers, NumPy's may overflow or be divided by 0.
        a, b = np.array([parts[0].factor, parts[-1].factor])
        match node.name:
            case "mul" if ONE in (left, right):
                return Product(a * b, right if left == ONE else left)
            case "mul":
                return Product(a * b, self.call("mul", left, right))
            case "div" if b and not self._may_be_zero(node.arguments[1]):
                return Product(a / b, left if right == ONE else self.call("div", left, right))
            case "neg":
                return Product(-a, left)
            case "add" | "sub" if left == right:
                return Product(a + b if node.name == "add" else a - b, left)
            case "add" | "sub":
                return self._sum(parts[0], Product(b if node.name == "add" else -b, right))
            case "square" | "sqrt" | "abs":
                power = {"square": 2, "sqrt": 0.5, "abs": 1}[node.name]
                return Product(abs(a) ** power, ONE if left == ONE else self.call(node.name, left))
            case "pow" if right == ONE:
                # Tuning leaves an exponent of 2 as 2.0000002.
                b = round(2 * b) / 2 if abs(2 * b - np.round(2 * b)) < 1e-5 else b
                return Product(abs(a) ** b, ONE if left == ONE else self._power(left, b))
            case "pow" if left == ONE and a and "exp" in self._operations:
                return Product(1.0, self.call("exp", self._times(np.log(abs(a)) * b, right)))
        return Product(1.0, Call(node.operation, tuple(self._times(*part) for part in parts)))

    def _may_be_zero(self, node: Node) -> bool:
        if isinstance(node, Call) and node.name in ("mul", "square", "sqrt", "abs", "neg"):
            return any(map(self._may_be_zero, node.arguments))
        return isinstance(node, Input) and node.index in self._with_zeros

    def _power(self, base: Node, exponent: float) -> Call:
        if (name := {2: "square", 0.5: "sqrt"}.get(exponent, "")) in self._operations:
            return self.call(name, base)
        return self.call("pow", base, Constant(exponent))

    def _sum(self, first: Product, second: Product) -> Product:
        """The factor that is taken out is the one which leaves the fewest nodes: none, or either term's."""
        if not (first.factor and second.factor):
            return first if first.factor else second

        def with_factor(factor: float) -> Product:
            terms = [Product(term.factor / factor, term.rest) for term in (first, second)]
            one, other = sorted(terms, key=lambda term: (term.factor < 0, term.rest == ONE))
            name, sign = ("sub", -1) if other.factor < 0 and "sub" in self._operations else ("add", 1)
            return Product(
                factor, self.call(name, self._times(*one), self._times(sign * other.factor, other.rest))
            )

        return min(map(with_factor, (1.0, first.factor, second.factor)), key=lambda each: size(each.rest))

    def _times(self, factor: float, node: Node) -> Node:
        return self._absorbed(factor, node) or self.call("mul", Constant(factor), node)

    def _absorbed(self, factor: float, node: Node) -> Node | None:
        """`factor · node` with no more nodes than it has, if its constants can take the factor."""
        if np.float32(factor) == 1:
            return node
        if isinstance(node, Constant):
            return Constant(factor * node.value)
        if not isinstance(node, Call) or node.name not in ("add", "sub", "mul", "div"):
            return None
        left, right = node.arguments
        new_left = self._absorbed(factor, left)
        new_right = self._absorbed(1 / factor if node.name == "div" else factor, right)
        if node.name in ("add", "sub"):
            return Call(node.operation, (new_left, new_right)) if new_left and new_right else None
        if new_left:
            return Call(node.operation, (new_left, right))
        return Call(node.operation, (left, new_right)) if new_right else None
