"""Run finished feature programs on pictures. Their filters are one plane graph, which a model holds as data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import cv2
import numpy as np
from scipy.sparse import csr_array

from gpvision.errors import InputError
from gpvision.harness.contracts import FilterNode
from gpvision.vision.filters.evaluator import FilterEvaluator
from gpvision.vision.filters.trees import Call, Tree, declare, in_words, text_of, tree_from_json
from gpvision.vision.pictures.features.descriptors import DESCRIPTORS, WORDING
from gpvision.vision.pictures.features.programs import Block, blocks_of, halved
from gpvision.vision.planes.graph import Graph
from gpvision.vision.planes.runtime import Runtime

# In 256ths of blue, green and red. Grey runs from 0 to 1, and the tints from −1 to 1.
_INPUTS = {"grey": (29, 150, 77), "redness": (-21, -106, 127), "blueness": (127, -85, -42)}
_BATCH_PIXELS = 2**19


def as_frame(picture: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Grey or BGR bytes at that size. Each pixel is the rounded mean of the area that it covers.

    It is exact, unlike OpenCV's, so that the exports agree with it.
    """
    if picture.shape[:2] == shape:
        return picture
    sums = picture.astype(np.int32)
    for side in shape:
        lines = _overlaps(side, len(sums)) @ sums.reshape(len(sums), -1)
        sums = lines.reshape(side, *sums.shape[1:]).swapaxes(0, 1)
    area = picture.shape[0] * picture.shape[1]
    return ((sums + area // 2) // area).astype(np.uint8)


@lru_cache(maxsize=64)
def _overlaps(new: int, old: int) -> csr_array:
    """How much of each old pixel a new one covers, where an old pixel is `new` long and a new one `old`."""
    cuts = np.union1d(np.arange(new + 1) * old, np.arange(old + 1) * new)
    return csr_array((np.diff(cuts).astype(np.int32), (cuts[:-1] // old, cuts[:-1] // new)), (new, old))


def input_graph() -> Graph:
    graph = Graph()
    for name, weights in _INPUTS.items():
        graph.map(name, f"{graph.channel(f'{name}_byte', *weights)} / {255 if name == 'grey' else 128}")
    return graph


def input_planes(frames: Sequence[np.ndarray], colour: bool) -> dict[str, np.ndarray]:
    """A stack for each plane that programs may read."""
    return _stacks(input_graph(), list(_INPUTS) if colour else ["grey"], frames)


def _stacks(graph: Graph, names: Sequence[str], frames: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    runtime = Runtime(graph, names, frames[0].shape[:2])
    stacks = {name: np.empty((len(frames), *runtime[name].shape), np.float32) for name in names}
    for index, frame in enumerate(frames):
        runtime.feed(
            np.ascontiguousarray(frame) if frame.ndim == 3 else cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR)
        )
        for name, stack in stacks.items():
            stack[index] = runtime[name]
    return stacks


@dataclass(frozen=True)
class Extractor:
    programs: list[Call]
    graph: Graph
    # For each of `blocks`, the graph's plane that it reads.
    planes: list[str]

    @classmethod
    def of(cls, programs: list[Call]) -> Self:
        graph, blocks = input_graph(), (block for program in programs for block in blocks_of(program))
        planes = [graph.at_level(declare(graph, block.plane), block.octaves) for block in blocks]
        return cls(programs, Graph(graph.needed_for(planes, {})), planes)

    @property
    def blocks(self) -> list[Block]:
        return [block for program in self.programs for block in blocks_of(program)]

    @property
    def shares(self) -> list[float]:
        """Each block's part of the whole. Programs count alike, and so do the blocks of one."""
        counts = [len(list(blocks_of(program))) for program in self.programs]
        return [1 / count / len(counts) for count in counts for _ in range(count)]

    def __call__(self, frames: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Each block's features, with a row for each frame. The frames are of one size."""
        step, readers = -(-_BATCH_PIXELS // frames[0].size), list(zip(self.blocks, self.planes, strict=True))
        batches = []
        for start in range(0, len(frames), step):
            stacks = _stacks(self.graph, self.planes, frames[start : start + step])
            batches.append([block.features(stacks[plane]) for block, plane in readers])
        return [np.vstack(parts) for parts in zip(*batches, strict=True)]

    def nodes(self, frame: np.ndarray | None) -> list[FilterNode]:
        """The programs, with what each node gives on the frame, if there is one."""
        evaluator = frame is not None and FilterEvaluator(input_planes([frame], colour=True).__getitem__)

        def bare(tree: Tree) -> FilterNode:
            if isinstance(tree, Call):
                return FilterNode(tree.name, None, tuple(map(bare, tree.arguments)), _in_words(tree))
            return FilterNode(text_of(tree), None, (), _in_words(tree))

        return [
            _shown(bare(program), program, evaluator) if evaluator else bare(program)
            for program in self.programs
        ]

    def state(self) -> dict[str, Any]:
        return {"programs": self.programs, "graph": self.graph.as_json(), "planes": self.planes}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        programs: Any = list(map(tree_from_json, state["programs"]))
        graph = Graph.from_json(state["graph"])
        if not programs:
            raise InputError("it has no feature program")
        return cls(programs, graph, list(state["planes"]))


def _in_words(tree: Any) -> str:
    name = tree.name if isinstance(tree, Call) else ""
    if name == "concat":
        return "; and ".join(map(_in_words, tree.arguments))
    if name == "crop":
        return "the part at {:.0%} across and {:.0%} down, {:.0%} wide and {:.0%} high".format(
            *tree.arguments
        )
    if name not in DESCRIPTORS:
        return in_words(tree, {"grey": "brightness"})
    block, window = Block.of(tree), tree.arguments[1]
    size = f" at 1/{block.shrink} size" if block.shrink > 1 else ""
    place = _in_words(window) if isinstance(window, Call) else "the whole picture"
    cells = f"{block.columns}×{block.rows} cells over {place}"
    return f"{_in_words(block.plane)} → its {WORDING.get(name, name)} in {cells}{size}"


def _shown(node: FilterNode, tree: Any, evaluator: FilterEvaluator) -> FilterNode:
    """A program's node with its values. A window shows the part of the shrunk plane that is described."""
    if tree.name == "concat":
        parts = tuple(_shown(*pair, evaluator) for pair in zip(node.children, tree.arguments, strict=True))
        return replace(
            node, values=np.concatenate([np.asarray(part.values) for part in parts]), children=parts
        )
    block, (plane, window, *sizes) = Block.of(tree), node.children
    shrunk = halved(evaluator(block.plane), block.octaves)
    window = replace(window, values=block.cropped(shrunk)[0]) if window.children else window
    children = _with_planes(plane, block.plane, evaluator), window, *sizes
    return replace(node, values=block.features(shrunk)[0], children=children)


def _with_planes(node: FilterNode, tree: Tree, evaluator: FilterEvaluator) -> FilterNode:
    if not isinstance(tree, Call | str):
        return node
    pairs = zip(node.children, getattr(tree, "arguments", ()), strict=True)
    children = tuple(_with_planes(*pair, evaluator) for pair in pairs)
    return replace(node, values=evaluator(tree)[0], children=children)
