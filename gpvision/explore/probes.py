"""What each distinct subtree does: its histograms, its heat map, and the pixels that it reads."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from gpvision.explore.album import Album, grey_levels, shares, usual_range
from gpvision.gp import Cases, Language
from gpvision.gp.evaluation.evaluator import Evaluator
from gpvision.gp.language.nodes import Call, Constant, Input, Node, fixed_rectangle, flatten
from gpvision.gp.language.population import Population
from gpvision.gp.trial import finite_means
from gpvision.harness.contracts import Exhibit

BINS = 24
# A bin's height is one letter, from "A" for none to "Z" for its class's tallest.
HEIGHTS = 25
MOST_RECTANGLES = 12
NODES_AT_A_TIME = 128
Probe = dict[str, Any]


class Prober:
    """`groups` has each case's class. Without cases, a probe says only what the tree itself shows."""

    def __init__(
        self,
        language: Language,
        cases: Cases | None,
        groups: np.ndarray,
        exhibit: Exhibit | None,
        album: Album,
    ) -> None:
        self.language, self.cases, self.groups = language, cases, groups.astype(np.intp)
        self.exhibit, self.album = exhibit, album
        self.probes: list[Probe] = []
        self.numbers: dict[Node, int] = {}

    def add(self, nodes: Iterable[Node], pixels: int) -> None:
        """Probe the nodes that are new, with heat maps of about so many pixels in all."""
        fresh = [node for node in dict.fromkeys(nodes) if node not in self.numbers]
        grid = self._grid(pixels / max(1, sum(not isinstance(node, Constant) for node in fresh)))
        for start in range(0, len(fresh), NODES_AT_A_TIME):
            batch = fresh[start : start + NODES_AT_A_TIME]
            probes = [{"reads": self._reads(node)} for node in batch]
            if self.cases is not None:
                for probe, values in zip(probes, self._outputs(batch, self.cases), strict=True):
                    probe |= self.distribution(values)
            if grid:
                for node, probe, values in zip(batch, probes, self._outputs(batch, grid[0]), strict=True):
                    probe |= {} if isinstance(node, Constant) else self.heat(values.reshape(grid[1]), probe)
            self.numbers |= {node: number for number, node in enumerate(batch, len(self.probes))}
            self.probes += probes

    def distribution(self, values: np.ndarray) -> Probe:
        low, high = usual_range(values)
        bins = np.minimum(shares(values, low, high) * BINS, BINS - 1).astype(np.intp)
        cells = (self.groups.max() + 1) * BINS
        counts = np.bincount(self.groups * BINS + bins, minlength=cells).reshape(-1, BINS)
        heights = np.ceil(HEIGHTS * counts / np.maximum(counts.max(axis=1, keepdims=True), 1))
        return {
            "range": [brief(low), brief(high)],
            "mean": brief(finite_means(values[np.newaxis])[0]),
            "bins": [row.tobytes().decode() for row in (heights + ord("A")).astype(np.uint8)],
        }

    def heat(self, values: np.ndarray, distribution: Probe) -> Probe:
        """On the histogram's scale, so that one legend serves both."""
        return {"heat": self.album.add(grey_levels(values, *distribution["range"]), quality=45)}

    def _grid(self, pixels: float) -> tuple[Cases, tuple[int, ...]] | None:
        """The exhibit's cases, thinned out to that many."""
        if self.exhibit is None or self.exhibit.cases is None:
            return None
        cells = np.arange(len(self.exhibit.cases)).reshape(self.exhibit.grid)
        thinning = max(1, math.sqrt(cells.size / pixels))
        counts = (math.ceil(side / thinning) for side in cells.shape)
        kept = [
            ((np.arange(n) + 0.5) * side / n).astype(int) for n, side in zip(counts, cells.shape, strict=True)
        ]
        cells = cells[np.ix_(*kept)]
        return self.exhibit.cases.take(cells.ravel()), cells.shape

    def _outputs(self, nodes: Iterable[Node], cases: Cases) -> np.ndarray:
        population = Population.of([flatten(node, self.language) for node in nodes])
        return Evaluator(self.language, cases).outputs(population)

    def _reads(self, node: Node) -> list[list[float]]:
        """Rows of the plane or column, the share of the cases, and if known the left, top, right and bottom."""
        shape = self.language.shape
        if isinstance(node, Input) and len(shape) == 1:
            return [[node.index, 1]]
        if isinstance(node, Input):
            plane, y, x = map(int, np.unravel_index(node.index, (1, *shape)[-3:]))
            return [[plane, 1, x, y, x, y]]
        if not (isinstance(node, Call) and node.reads_region):
            return []
        plane = node.operation.plane
        if rectangle := fixed_rectangle(node, self.language):
            return [[plane, 1, *rectangle]]
        if self.cases is None:
            return [[plane, 1]]
        last = np.tile(shape[:-3:-1], 2)[:, np.newaxis] - 1
        corners = np.fmin(np.fmax(self._outputs(node.arguments, self.cases), 0), last).astype(int)
        ordered = np.sort(corners.reshape(2, 2, -1), axis=0).reshape(4, -1)
        sides = last[:, 0] + 1
        codes, counts = np.unique(np.ravel_multi_index(tuple(ordered), sides), return_counts=True)
        return [
            [plane, round(counts[k] / len(self.cases), 3), *map(int, np.unravel_index(codes[k], sides))]
            for k in np.argsort(-counts, kind="stable")[:MOST_RECTANGLES]
        ]


def brief(value: float | None) -> float | None:
    """Four digits, and None for what JSON cannot hold."""
    return float(f"{value:.4g}") if value is not None and math.isfinite(value) else None
