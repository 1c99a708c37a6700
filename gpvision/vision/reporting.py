"""How a task's detections appear in the outputs of `apply` and `scan`."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any, ClassVar

import cv2
import numpy as np

from gpvision.data.drawing import HIT, draw_boxes, outline
from gpvision.vision.detections import Detections
from gpvision.vision.events import BOX_COLUMNS, MOTION_COLUMNS, Sighting, as_cell
from gpvision.vision.tracking.lines import Line


class Reporter:
    """A task's rows and marked pictures. Each clip gets a new one."""

    # The CSV's, after the source. With "tracker_id" among them, objects are followed for it and for pictures.
    columns: ClassVar[tuple[str, ...]] = (
        "frame",
        "time",
        "clock",
        *BOX_COLUMNS,
        "score",
        "label",
        *MOTION_COLUMNS,
    )
    in_view: Sequence[Sighting] = ()
    """The objects that are followed in the frame at hand."""

    def rows(self, found: Detections) -> list[dict[str, Any]]:
        """One for each blob, which names the largest object that it holds. It is called for every frame."""
        by_size = sorted(self.in_view, key=lambda each: each.blob.area)
        motions = {region: each.motion() for each in by_size for region in each.blob.regions()}
        return [
            dict(
                zip(BOX_COLUMNS, blob.box, strict=True),
                score=as_cell(blob.score),
                label=label,
                **motions.get(blob, {}),
            )
            for blob, label in zip(found.blobs, found.labels or repeat(""), strict=False)
        ]

    def marked(self, found: Detections) -> np.ndarray:
        names = [f"{each.label} {each.tracker_id}".strip() for each in self.in_view]
        return draw_boxes(
            outline(found.frame.pixels, found.foreground), [each.blob.box for each in self.in_view], names
        )

    def picture_names(self, clip_name: str) -> str:
        """A pattern for all that `picture_name` may give."""
        return r"marked[0-9]{6,}\.jpg"

    def picture_name(self, clip_name: str, found: Detections) -> str | None:
        """Of the marked frame under `--pictures`, or None to leave the frame out."""
        return f"marked{found.frame.number:06d}.jpg"

    def summary(self) -> str:
        """What to add to the count of frames at the clip's end."""
        return ""


def with_lines(picture: np.ndarray, lines: Sequence[Line], counts: Sequence[str]) -> np.ndarray:
    """The picture with the counting lines, each with its text."""
    ends = np.rint(lines).clip(-(2**15), 2**15).astype(np.int32).reshape(-1, 2, 2)
    cv2.polylines(picture, list(ends), False, HIT, max(1, min(picture.shape[:2]) // 240))
    return draw_boxes(picture, [(*each[0], 1, 1) for each in ends], counts, HIT)
