"""What the explorer shows of a cascade: its stages, and its boxes on a few photos."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gpvision.data.levels import spread
from gpvision.gp import Team
from gpvision.harness.contracts import Assessment, BoxAnswer, Exhibit, Inspection, Meaning, StageDescription
from gpvision.harness.models import with_teams
from gpvision.metrics import Confusion
from gpvision.plugins.faces.data.labels import Photo
from gpvision.plugins.faces.geometry import squares_of
from gpvision.plugins.faces.scoring import match
from gpvision.vision.windows.integral import SIDE
from gpvision.vision.windows.scanner import ScoredSquares

PHOTOS = 6
_CAVEAT = "Smaller stages may reject fewer windows, which makes the scan slower and not faster."
_BRIGHTNESS = {"": Meaning("brightness", "In standard deviations from the window's mean.")}


def stages_of(model: Any) -> Iterator[StageDescription]:
    state, last = model.state(), "Windows"
    yield StageDescription(last, f"A window of {SIDE}×{SIDE} pixels slides over the photo at many sizes.")
    for index, threshold in enumerate(state["stage_thresholds"]):
        text = f"Scores each window that {last} passes on." if index else "Scores every window."
        title, outcomes = f"stage {index + 1}", ("rejected", "passed on")
        place = f"stages.{index}"
        yield StageDescription(title, text, (last,), place, "window", _BRIGHTNESS, (threshold,), outcomes)
        last = title
    if "verifier" in state:
        text = "Two small neural networks, which are not evolved, judge the windows that are left."
        yield StageDescription("Networks", text, (last,))
        last = "Networks"
    text = f"Overlapping windows are merged into a box, which is a face if its score is above {model.cutoff:.3g}."
    yield StageDescription("Boxes", text, (last,))


def sorted_boxes(photo: Photo, boxes: np.ndarray) -> BoxAnswer:
    matches = match(boxes, photo.faces)
    missed = squares_of(np.delete(photo.faces, matches[matches >= 0], axis=0))[0]
    return BoxAnswer(
        boxes[matches >= 0], ScoredSquares(missed, np.zeros(len(missed))).boxes, boxes[matches < 0]
    )


class CascadeInspection(Inspection):
    most_models = 4

    @cached_property
    def photos(self) -> list[tuple[Photo, np.ndarray]]:
        return [(photo, photo.pixels()) for photo in spread(self.data.validation or self.data.test, PHOTOS)]

    def exhibits(self, team: str) -> list[Exhibit]:
        return [Exhibit(photo.path.name, pixels) for photo, pixels in self.photos]

    def assess_models(self, candidates: Sequence[Mapping[str, Team]]) -> list[Assessment]:
        return [self._assessed(with_teams(self.model, teams)) for teams in candidates]

    def _assessed(self, model: Any) -> Assessment:
        answers = [
            sorted_boxes(photo, model.detect(pixels).boxes_within(pixels.shape))
            for photo, pixels in self.photos
        ]
        hits, misses, false_alarms = (sum(map(len, boxes)) for boxes in zip(*answers, strict=True))
        counts = {"found faces": hits, "missed faces": misses, "false boxes": false_alarms}
        scores = {"F-measure": float(Confusion(hits, false_alarms, misses).f_measure), **counts}
        return Assessment(scores, f"{len(answers)} photo{'s' * (len(answers) > 1)}", answers, caveat=_CAVEAT)
