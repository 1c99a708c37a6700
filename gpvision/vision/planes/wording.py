"""What a plane is, in words that come from the graph."""

import re
from collections.abc import Mapping

from gpvision.gp.export.formula import Notation, equations
from gpvision.harness.contracts import Meaning
from gpvision.vision.planes.graph import NEIGHBOURS, Graph, Plane

# How an operation reads after the name of its input. `span` is the width that it covers, in pixels of level 0.
_WORDING = {
    **dict.fromkeys(("avg", "halve"), "averaged over {span} pixels"),
    **dict.fromkeys(("max", "dilate"), "highest within {span} pixels"),
    **dict.fromkeys(("min", "erode"), "lowest within {span} pixels"),
    "above": "{span} pixels above",
    "below": "{span} pixels below",
    "left": "{span} pixels to the left",
    "right": "{span} pixels to the right",
    "convolve": "filtered over {span} pixels",
    "double": "enlarged",
    "mean": "averaged over the whole frame",
}
# The names that `formula` and `fold` make up.
_MADE_UP = re.compile(r"[a-z]+_[0-9a-f]{10}")


class PlaneWording(Notation):
    """`known` has the words for some planes. Any other is told from those, or else goes by its own name."""

    def __init__(self, graph: Graph, known: Mapping[str, tuple[str, str]]) -> None:
        self.graph, self.known = graph, known

    def meaning(self, name: str) -> Meaning:
        """Such as "unusual brightness, averaged over 48 pixels", with a sentence on its first part."""
        plane = self.graph[name]
        if name in self.known:
            return Meaning(*self.known[name])
        if self._is_step(plane):
            source, steps = self._chain(plane)
            label, detail = self.meaning(source)
            return Meaning(f"{label}, {steps}", detail)
        if _MADE_UP.fullmatch(name):
            return Meaning(f"({self._definition(plane)})")
        label = f"{name}'s score" if plane.operation == "decide" else name.replace("_", " ")
        return Meaning(label, (definition := self._definition(plane)) and f"It is {definition}.")

    def name(self, text: str) -> str:
        """As a formula names a plane. Brackets keep a comma from parting it."""
        label = self.meaning(text).label
        return f"[{label}]" if "," in label and not label.startswith("(") else label

    def call(self, name: str, operands: list[str]) -> str:
        return name + self.bracketed(", ".join(operands))

    def _definition(self, plane: Plane) -> str:
        match plane.operation:
            case "map":
                (_, whole), *parts = equations(plane.program, self)
                return whole + "".join(f"; {left} = {right}" for left, right in parts)
            case "channel":
                shares = zip(plane.weights, ("blue", "green", "red"), strict=True)
                terms = (f"{weight / 256:.2g} × {colour}" for weight, colour in shares if weight)
                return " + ".join(terms).replace("+ -", "− ").replace("-", "−")
            case "state":
                return f"{plane.inputs[0].replace('_', ' ')}, on the last frame"
            case "setting" | "decide":
                return ""
        source, steps = self._chain(plane)
        return f"{self.meaning(source).label}, {steps}"

    def _is_step(self, plane: Plane) -> bool:
        """Whether it is one operation on another plane, and nobody has named it."""
        if plane.name in self.known or plane.operation not in _WORDING:
            return False
        return plane.name == f"{plane.inputs[0]}_{plane.operation}" or bool(_MADE_UP.fullmatch(plane.name))

    def _chain(self, plane: Plane) -> tuple[str, str]:
        """The named plane that it comes from, and the operations since. Neighbours of one kind count as one."""
        chain = [plane]
        while self._is_step(source := self.graph[chain[0].inputs[0]]):
            chain.insert(0, source)
        steps: list[tuple[str, int]] = []
        only_halved = True
        for step in chain:
            wording, pixel = _WORDING[step.operation], 1 << max(self.graph[step.inputs[0]].level, 0)
            is_shift, reach = step.operation in NEIGHBOURS, max(step.reach(0), step.reach(1))
            growth = pixel if step.operation == "halve" else reach if is_shift else 2 * reach
            span = 0 if is_shift else pixel
            if steps and steps[-1][0] == wording:
                span = steps.pop()[1]
            elif steps and only_halved and step.operation in ("max", "min"):
                steps.pop()  # Its span says that the pixels are large.
            steps.append((wording, span + growth))
            only_halved &= step.operation == "halve"
        return source.name, ", ".join(wording.format(span=span) for wording, span in steps)
