"""Programs that work on whole planes, as trees of heat maps."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gpvision.data.pictures import resized
from gpvision.explore.assets import PlaneStore
from gpvision.explore.scales import brief, grey_levels, usual_range
from gpvision.harness.contracts import FilterNode

# A longer vector is drawn as the means of this many stretches.
MOST_BARS = 192
MOST_SIDE = 320


def filter_trees(by_picture: Sequence[Sequence[tuple[str, FilterNode]]], planes: PlaneStore) -> list[Any]:
    """As JSON values, from the same filters on each picture."""

    def tree(nodes: Sequence[FilterNode]) -> dict[str, Any]:
        node, values = nodes[0], [each.values for each in nodes if each.values is not None]
        children = [tree(below) for below in zip(*(each.children for each in nodes), strict=True)]
        return {"label": node.label, "meaning": node.meaning, "children": children} | _view(values, planes)

    return [
        {"title": title, "text": str(root), "size": len(list(root.walk()))}
        | {"root": tree([filters[index][1] for filters in by_picture])}
        for index, (title, root) in enumerate(by_picture[0])
    ]


def _view(values: list[np.ndarray], planes: PlaneStore) -> dict[str, Any]:
    if not values:
        return {}
    limits = usual_range(np.concatenate(values, axis=None))
    facts = {"shape": values[0].shape, "range": list(map(brief, limits))}
    if values[0].ndim == 2:
        return facts | {"plane": planes.add([_within(plane, MOST_SIDE) for plane in values])}
    levels = grey_levels(np.array(values))
    return facts | {"bars": resized(levels, (len(levels), min(levels.shape[1], MOST_BARS))).tolist()}


def _within(plane: np.ndarray, side: int) -> np.ndarray:
    zoom = min(1, side / max(plane.shape))
    height, width = (max(1, round(own * zoom)) for own in plane.shape)
    return resized(plane.astype(np.float32), (height, width))
