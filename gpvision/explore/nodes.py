"""A team's distinct subtrees: their words, their histograms, the pixels that they read, and their planes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gpvision.explore.assets import PlaneStore
from gpvision.explore.scales import brief, distribution
from gpvision.gp import Cases, Language, Program
from gpvision.gp.drawing.glyphs import Glyph, input_label
from gpvision.gp.evaluation.evaluator import Evaluator
from gpvision.gp.export.formula import Equation, Notation, equations
from gpvision.gp.language.nodes import Call, Constant, Input, Node, fixed_rectangle, flatten, nest, size, walk
from gpvision.gp.language.population import Population
from gpvision.harness.contracts import Exhibit, Meaning

# heat.js computes these from their arguments' planes. They forgive small errors, and those planes are lossy.
COMPUTED_IN_PAGE = ("add", "sub", "mul", "min", "max", "abs", "neg", "square", "if_")
MOST_RECTANGLES = 12
NODES_AT_A_TIME = 128
# The values of planes that may wait for the store. A grid with more is thinned out.
MOST_PLANE_VALUES = 40_000_000
_STATISTICS = {"AVG": "mean", "MAX": "highest", "MIN": "lowest"}


class NodeTable(Notation):
    """`rows` is what the page knows of each node. An input's row has the number of its entry in `terms`.

    In a formula, that number stands between two characters of Unicode's private use area.
    """

    def __init__(self, language: Language, meanings: Mapping[str, Meaning]) -> None:
        self.language, self.meanings = language, meanings
        self.rows: list[dict[str, Any]] = []
        self.terms: dict[Meaning, int] = {}
        self._numbers: dict[Node, int] = {}
        self._terms_by_text: dict[str, int] = {}

    def add(self, program: Program) -> int:
        """Returns the number of its root."""
        nodes = list(walk(nest(program.genes, self.language)))

        def number(glyph: Glyph) -> int:
            node = nodes[glyph.position]
            if node not in self._numbers:
                row = self._row(node, glyph) | {"kind": glyph.kind, "size": size(node)}
                if glyph.children:
                    row["children"] = list(map(number, glyph.children))
                if any(roles := [child.role for child in glyph.children]):
                    row["roles"] = roles
                self._numbers[node] = len(self.rows)
                self.rows.append(row)
            return self._numbers[node]

        return number(program.glyph())

    def formula(self, program: Program) -> list[Equation]:
        for node in walk(nest(program.genes, self.language)):
            if isinstance(node, Input):
                self._terms_by_text[input_label(node.index, self.language)] = self._term(self._input(node))
        return equations(program, self)

    def name(self, text: str) -> str:
        return f"\ue000{self._terms_by_text[text]}\ue001" if text in self._terms_by_text else text

    def call(self, name: str, operands: list[str]) -> str:
        operation = next((each for each in self.language.operations if each.name == name), None)
        if operation and operation.primitive.meaning in _STATISTICS:
            name = f"\ue000{self._term(self._region(operation.primitive.meaning, operation.plane))}\ue001"
        return name + self.bracketed(", ".join(operands))

    def source(self, index: int) -> Meaning:
        """Of a table's column, or of a cutout's plane."""
        shape, names = self.language.shape, self.language.names
        name = names[index] if names else f"Att[{index}]" if len(shape) == 1 else ""
        label, detail = self.meanings.get(
            name, (name or f"plane {index}" if len(shape) != 2 else "value", "")
        )
        return Meaning(label, detail)

    def _input(self, node: Input) -> Meaning:
        if len(self.language.shape) == 1:
            return self.source(node.index)
        plane, y, x = self._pixel(node)
        label, detail = self.source(plane)
        return Meaning(f"{label} at x {x}, y {y}", detail)

    def _region(self, statistic: str, plane: int) -> Meaning:
        label, detail = self.source(plane)
        return Meaning(f"{_STATISTICS[statistic]} {label}", detail)

    def _pixel(self, node: Input) -> list[int]:
        return list(map(int, np.unravel_index(node.index, (1, *self.language.shape)[-3:])))

    def _term(self, meaning: Meaning) -> int:
        return self.terms.setdefault(meaning, len(self.terms))

    def _row(self, node: Node, glyph: Glyph) -> dict[str, Any]:
        """`reads` has rows of the plane or column, the share of the cases, and the left, top, right and bottom."""
        if isinstance(node, Constant):
            return {"label": glyph.label, "value": brief(node.value, 7)}
        if isinstance(node, Input):
            plane, y, x = self._pixel(node) if len(self.language.shape) > 1 else (node.index, None, None)
            reads = [plane, 1] if x is None else [plane, 1, x, y, x, y]
            return {"term": self._term(self._input(node)), "reads": [reads]}
        if isinstance(node, Call) and node.reads_region:
            plane, rectangle = node.operation.plane, fixed_rectangle(node, self.language) or ()
            label, detail = self._region(node.name, plane)
            place = "x {0}–{2}, y {1}–{3}".format(*rectangle) if rectangle else "a region"
            return {
                "term": self._term(Meaning(f"{label} in {place}", detail)),
                "reads": [[plane, 1, *rectangle]],
            }
        is_computed = isinstance(node, Call) and node.name in COMPUTED_IN_PAGE
        return {"label": glyph.label} | ({"operation": node.name} if is_computed else {})  # type: ignore[union-attr]

    def measure(self, cases: Cases, groups: np.ndarray) -> None:
        """Add each node's histograms, and the commonest rectangles of a region whose corners vary."""
        nodes = [node for node in self._numbers if not isinstance(node, Constant)]
        for node, values in zip(nodes, self._outputs(nodes, cases), strict=True):
            row = self.rows[self._numbers[node]]
            row |= distribution(values, groups)
            if isinstance(node, Call) and node.reads_region and "children" in row:
                row["reads"] = self._rectangles(node, cases)

    def store_planes(self, exhibits: Iterable[Exhibit], count: int, store: PlaneStore) -> None:
        """Of the nodes that the page cannot compute. There are about `count` exhibits, and all have cases."""
        nodes = [
            node for node, k in self._numbers.items() if not self.rows[k].keys() & {"operation", "value"}
        ]
        planes: list[list[np.ndarray]] = [[] for _ in nodes]
        for exhibit in exhibits:
            assert exhibit.cases is not None
            step = int(np.sqrt(len(exhibit.cases) * count * len(nodes) / MOST_PLANE_VALUES)) + 1
            cells = np.arange(len(exhibit.cases)).reshape(exhibit.grid)[step // 2 :: step, step // 2 :: step]
            cases = exhibit.cases.take(cells.ravel()) if step > 1 and cells.size else exhibit.cases
            for own, values in zip(planes, self._outputs(nodes, cases), strict=True):
                own.append(values.reshape(cells.shape if cells.size else exhibit.grid))
        for node, own in zip(nodes, planes, strict=True):
            self.rows[self._numbers[node]] |= {"plane": store.add(own)} if own else {}

    def _outputs(self, nodes: Sequence[Node], cases: Cases) -> Iterator[np.ndarray]:
        evaluator = Evaluator(self.language, cases)
        for start in range(0, len(nodes), NODES_AT_A_TIME):
            batch = nodes[start : start + NODES_AT_A_TIME]
            yield from evaluator.outputs(Population.of([flatten(node, self.language) for node in batch]))

    def _rectangles(self, node: Call, cases: Cases) -> list[list[float]]:
        last = np.tile(self.language.shape[:-3:-1], 2)[:, np.newaxis] - 1
        corners = np.fmin(np.fmax(list(self._outputs(node.arguments, cases)), 0), last).astype(int)
        ordered = np.sort(corners.reshape(2, 2, -1), axis=0).reshape(4, -1)
        sides = last[:, 0] + 1
        codes, counts = np.unique(np.ravel_multi_index(tuple(ordered), sides), return_counts=True)
        return [
            [
                node.operation.plane,
                round(counts[k] / len(cases), 3),
                *map(int, np.unravel_index(codes[k], sides)),
            ]
            for k in np.argsort(-counts, kind="stable")[:MOST_RECTANGLES]
        ]
