"""Programs that work on whole planes, as trees of heat maps."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gpvision.data.pictures import resized
from gpvision.explore.album import Album, grey_levels, usual_range
from gpvision.explore.probes import brief
from gpvision.harness.contracts import FilterNode

# A longer vector is drawn as the means of this many stretches.
MOST_BARS = 256


def filter_trees(filters: Sequence[tuple[str, FilterNode]], album: Album, pixels: int) -> list[Any]:
    """As JSON values. `pixels` is the allowance for all the heat maps together."""
    nodes = [node for _, root in filters for node in root.walk()]
    # Nodes with the same text show the same plane, which the album stores once.
    planes = {str(node) for node in nodes if np.ndim(node.values) == 2}  # type: ignore[arg-type]
    area = pixels / max(1, len(planes))

    def tree(node: FilterNode) -> dict[str, Any]:
        view = {} if node.values is None else _view(node.values, album, area)
        return {"label": node.label, "children": [tree(child) for child in node.children]} | view

    return [
        {"title": title, "text": str(root), "size": len(list(root.walk())), "root": tree(root)}
        for title, root in filters
    ]


def _view(values: np.ndarray, album: Album, area: float) -> dict[str, Any]:
    low, high = usual_range(values)
    levels = grey_levels(values, low, high)
    facts = {"shape": values.shape, "range": [brief(low), brief(high)]}
    if values.ndim == 1:
        return facts | {"bars": resized(levels[None], (1, min(len(levels), MOST_BARS)))[0].tolist()}
    height, width = (max(1, round(side * min(1, area / levels.size) ** 0.5)) for side in levels.shape)
    return facts | {"picture": album.add(resized(levels, (height, width)))}
