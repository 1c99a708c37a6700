"""Make a program smaller without changing its output on any input.

School algebra does not hold here: x − x is NaN for an infinite x, and float32 sums depend on their order.
So a rule that needs a finite value applies only where interval arithmetic proves one. The one liberty
taken is that −0 and 0 count as the same number, since no built-in primitive tells them apart.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gpvision.gp.ensemble.team import Team
from gpvision.gp.kernels.genes import FIRST_PRIMITIVE
from gpvision.gp.language.intervals import Ranges
from gpvision.gp.language.language import Language
from gpvision.gp.language.nodes import (
    Call,
    Constant,
    Input,
    Node,
    fixed_rectangle,
    flatten,
    is_constant,
    nest,
    pixel_at,
)
from gpvision.gp.program import Program

TRUE, FALSE = Constant(1.0, bool), Constant(0.0, bool)


def simplify(program: Program, inputs: tuple[float, float] | None = None) -> Program:
    """Fold constants, and remove identities and dead branches.

    `inputs` promises that every input lies between those two finite bounds, which lets more rules apply.
    """
    simplifier = _Simplifier(program.language, inputs)
    root = nest(program.genes, program.language)
    # A rule can bring a subtree under a condition that settles part of it.
    while (simpler := simplifier.simplified(root, {})) != root:
        root = simpler
    return Program.from_genes(flatten(root, program.language), program.language, program.loss)


def simplify_team(team: Team, inputs: tuple[float, float] | None = None) -> Team:
    return replace(team, programs=[simplify(program, inputs) for program in team.programs])


class _Simplifier:
    def __init__(self, language: Language, inputs: tuple[float, float] | None) -> None:
        self.language = language
        self.ranges = Ranges(inputs, language.shape)

    def simplified(self, node: Node, known: Mapping[Node, Constant]) -> Node:
        """`known` has the conditions of the `if`s above, which decide whether this node's value is used."""
        if not isinstance(node, Call):
            return node
        if is_constant(node):
            return self._folded(node)
        if not node.name:
            # A user's primitive, such as an arctangent, may tell −0 from 0.
            return node
        if node.name == "if_":
            condition, then, otherwise = node.arguments
            condition = self.simplified(condition, known)
            arguments: tuple[Node, ...] = (
                condition,
                self.simplified(then, {**known, condition: TRUE}),
                self.simplified(otherwise, {**known, condition: FALSE}),
            )
        else:
            arguments = tuple(self.simplified(argument, known) for argument in node.arguments)
        node = Call(node.operation, arguments)
        if node.reads_region:
            return self._region(node)
        return known.get(node) or self._by_identity(node) or self._by_range(node) or node

    def _folded(self, node: Call) -> Constant:
        """The engine itself computes the value, so that it cannot differ."""
        program = Program.from_genes(flatten(node, self.language), self.language)
        value = program(np.zeros((1, *self.language.shape), np.float32), threads=1)[0]
        return Constant(float(value), node.operation.primitive.returns)

    def _by_identity(self, node: Call) -> Node | None:
        undefined = any(isinstance(each, Constant) and math.isnan(each.value) for each in node.arguments)
        form: tuple[Any, ...] = (node.name, *node.arguments)
        match form:
            case ("add" | "sub", x, Constant(0)) | ("add", Constant(0), x):
                return x
            case ("mul" | "div", x, Constant(1)) | ("mul", Constant(1), x):
                return x
            case ("div", _, Constant(0)):
                return Constant(1.0)
            case ("add" | "sub" | "mul", _, _) if undefined:
                return Constant(math.nan)
            case ("eq" | "lt" | "gt", _, _) if undefined:
                return FALSE
            case ("lt" | "gt", x, y) if x == y:
                return FALSE
            case ("min" | "max" | "and_" | "or_", x, y) | ("if_", _, x, y) if x == y:
                return x
            case ("if_", Constant(truth), then, otherwise):
                return then if truth else otherwise
            case ("if_", Call(name="not_", arguments=[condition]), then, otherwise):
                return Call(node.operation, (condition, otherwise, then))
            case ("and_", Constant(truth), x) | ("and_", x, Constant(truth)):
                return x if truth else FALSE
            case ("or_", Constant(truth), x) | ("or_", x, Constant(truth)):
                return TRUE if truth else x
            case ("neg" | "not_", Call(name=inner, arguments=[x])) if inner == node.name:
                return x
            case ("abs" | "sqrt" | "log", Call(name="abs" | "neg", arguments=[x])):
                return Call(node.operation, (x,))
            case ("add", x, Call(name="neg", arguments=[y])) | ("add", Call(name="neg", arguments=[y]), x):
                return self._call("sub", x, y)
            case ("sub", x, Call(name="neg", arguments=[y])):
                return self._call("add", x, y)
        return None

    def _call(self, name: str, *arguments: Node) -> Call | None:
        """None if the language lacks that primitive."""
        code = self.language.built_in_opcodes.get(name)
        return Call(self.language.operations[code - FIRST_PRIMITIVE], arguments) if code else None

    def _by_range(self, node: Call) -> Node | None:
        if (own := self.ranges[node]) and own.low == own.high:
            return Constant(own.low)
        x, y = node.arguments[0], node.arguments[-1]
        if not (of_x := self.ranges[x]) or not (of_y := self.ranges[y]):
            return None
        below, above = of_x.high < of_y.low, of_x.low > of_y.high
        never_above, never_below = of_x.high <= of_y.low, of_x.low >= of_y.high
        match node.name:
            case "sub" if x == y:
                return Constant(0.0)
            case "div" if x == y:
                return Constant(1.0)
            case "eq" if x == y or below or above:
                return TRUE if x == y else FALSE
            case "lt" if below or never_below:
                return TRUE if below else FALSE
            case "gt" if above or never_above:
                return TRUE if above else FALSE
            case "min" if never_above or never_below:
                return x if never_above else y
            case "max" if never_above or never_below:
                return y if never_above else x
            case "abs" if of_x.low >= 0:
                return x
        return None

    def _region(self, node: Call) -> Node:
        """Corners that always come to one pixel become that pixel, and a region of one pixel an input."""
        height, width = self.language.shape[-2:]
        corners = map(self._corner, node.arguments, (width, height, width, height), node.operation.arguments)
        node = Call(node.operation, tuple(corners))
        if not (rectangle := fixed_rectangle(node, self.language)):
            return node
        left, top, right, bottom = rectangle
        # MAX and MIN skip a NaN, which an input would pass on.
        if (left, top) == (right, bottom) and (node.name == "AVG" or self.ranges[node]):
            return Input((node.operation.plane * height + top) * width + left)
        return Call(node.operation, tuple(map(Constant, map(float, rectangle), node.operation.arguments)))

    def _corner(self, node: Node, side: int, kind: type) -> Node:
        ends = [node.value] if isinstance(node, Constant) else self.ranges[node] or ()
        pixels = {pixel_at(end, side) for end in ends}
        return Constant(float(pixels.pop()), kind) if len(pixels) == 1 else node
