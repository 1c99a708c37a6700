"""What a drawing of a tree shows, whether it is dot, SVG or the explorer's page."""

from itertools import count
from typing import NamedTuple

import numpy as np

from gpvision.gp.language.language import Language
from gpvision.gp.language.nodes import Call, Constant, Input, Leaf, Node, children, fixed_rectangle, nest

_SIGNS = {"sub": "−", "mul": "×", "div": "÷"}
_CORNERS = ("x0", "y0", "x1", "y1")
FILLS = {"operator": "#ffffff", "input": "#d6ecf9", "region": "#d2f0e4", "constant": "#eef0f3"}


class Glyph(NamedTuple):
    """`kind` is a key of FILLS, and `role` says what the parent uses it for, where order alone does not."""

    label: str
    kind: str
    children: list["Glyph"]
    role: str = ""
    # The node's place in its program.
    position: int = -1


def number_label(value: float) -> str:
    return f"{value + 0.0:.4g}".replace("inf", "∞").replace("nan", "NaN").replace("-", "−")


def input_label(index: int, language: Language) -> str:
    """A column's name, or `plane[row, column]`, or else the `Att[x]` of the program's text."""
    if language.names is None:
        return f"Att[{index}]"
    first, *pixel = np.unravel_index(index, language.shape)
    several_pixels = language.input_count > len(language.names)
    return language.names[first] + (f"[{pixel[0]}, {pixel[1]}]" if several_pixels else "")


def glyph_of(genes: np.ndarray, language: Language) -> Glyph:
    """A region with constant corners is one glyph, and any other node has its own."""
    positions = count()

    def glyph(node: Node, role: str) -> Glyph:
        position = next(positions)
        if isinstance(node, Input):
            return Glyph(input_label(node.index, language), "input", [], role, position)
        if isinstance(node, Constant):
            label = str(bool(node.value)) if node.kind is bool else number_label(node.value)
            return Glyph(label, "constant", [], role, position)
        if isinstance(node, Leaf):
            return Glyph(language.node(int(genes[position])).format(), "input", [], role, position)
        below = [glyph(child, role) for child, role in zip(children(node), _roles(node), strict=True)]
        if rectangle := fixed_rectangle(node, language):
            label = "{}  x {}–{}, y {}–{}".format(node.operation.name, *rectangle[0::2], *rectangle[1::2])
            return Glyph(label, "region", [], role, position)
        label = _SIGNS.get(node.name) or node.operation.primitive.symbol or node.operation.name
        return Glyph(label, "region" if node.reads_region else "operator", below, role, position)

    return glyph(nest(genes, language), "")


def _roles(node: Call) -> tuple[str, ...]:
    if node.name == "if_":
        return "", "then", "else"
    return _CORNERS if node.reads_region else ("",) * len(node.arguments)


def printable(text: str) -> str:
    """XML and TeX have no way to hold a control character."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
