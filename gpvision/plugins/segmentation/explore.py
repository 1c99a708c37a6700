"""What the explorer shows of a segmenter: its stages, and their masks on the middles of a few pictures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gpvision.data.labels import IGNORED, MOVING
from gpvision.data.levels import spread
from gpvision.data.pictures import as_bgr
from gpvision.gp import Team
from gpvision.harness.contracts import Assessment, MaskAnswer, Meaning, Specimens, StageDescription, Task
from gpvision.plugins.segmentation.datasets import MaskedPictures
from gpvision.vision.pixels.describing import case_of, decisions_behind
from gpvision.vision.pixels.exploring import AnsweredFrame, FrameCases, PixelCases, PixelInspection

# The side is in the pixels that the filters work on.
PICTURES, SIDE = 4, 320
FILTERS = "Evolved filters"


def stages_of(model: Any) -> Iterator[StageDescription]:
    network = model.network_
    meanings = {name: Meaning(*words) for name, words in network.meanings().items()}
    yield StageDescription(
        FILTERS,
        "Each turns the picture, or an earlier stage's score, into a plane with one number a pixel.",
    )
    for name in network.teams:
        k, case, is_last = network.class_of(name), case_of(model.graph[name]), name in network.scores
        earlier = decisions_behind(model.graph, network.reads[name], network.reads)
        use = "Its score gives the mask." if is_last else "Later stages read its score, and refine it."
        yield StageDescription(
            network.title_of(name),
            f"Scores every {case}{f' for “{model.classes_[k]}”' * (len(model.ids_) > 1)}. {use}",
            (FILTERS, *map(network.title_of, earlier)),
            f"teams.{name}",
            case,
            meanings,
            (_threshold(model, k),) if is_last else (),
            _classes(model, k) if is_last else ("read by later stages",),
        )


def _threshold(model: Any, k: int) -> float:
    scalars = model.scalars()
    return -scalars[f"leniency_{k + 1}"] - scalars["leniency"]


def _classes(model: Any, k: int) -> tuple[str, str]:
    return "background" if len(model.ids_) == 1 else "other", model.classes_[k]


class SegmenterInspection(PixelInspection):
    """A stage is judged as if it were the last, as running the later ones for each candidate takes minutes.

    `labels` has each picture's mask in the model's values, and where that is known; or nothing.
    """

    caveat = "Later stages were fitted to the saved one, so check the new model with gpvision evaluate."

    def __init__(
        self, task: Task, model: Any, data: MaskedPictures, labels: Sequence[tuple[np.ndarray, np.ndarray]]
    ) -> None:
        super().__init__(task, model, [])
        self.by_class: list[list[AnsweredFrame]] = [[] for _ in model.ids_]
        side = SIDE << model.graph["grey"].level
        for index in spread(range(len(data.names)), PICTURES):
            shape = data.pictures[index].shape[:2]
            middle = tuple(slice(max(0, each - side) // 2, (each + side) // 2) for each in shape)
            picture = data.pictures[index][middle]
            answer, pixels = model.predict(picture), np.ascontiguousarray(as_bgr(picture, model.levels_))
            self.extent = "the middle" if picture.shape[:2] != shape else self.extent
            for value, frames in zip(model.ids_, self.by_class, strict=True):
                truth = None
                if labels:
                    values, known = (each[middle] for each in labels[index])
                    truth = np.where(known, np.uint8(MOVING) * (values == value), np.uint8(IGNORED))
                frames.append(AnsweredFrame(data.names[index], pixels, {}, answer == value, truth))

    def _class_of(self, team: str) -> int:
        return self.model.network_.class_of(team.rpartition(".")[2])

    def frames_of(self, team: str) -> Sequence[AnsweredFrame]:
        return self.by_class[self._class_of(team)]

    def cases_of(self, team: str) -> FrameCases:
        return PixelCases(self.model, team, threshold=_threshold(self.model, self._class_of(team)))

    def specimens(self, team: str) -> Specimens:
        return replace(super().specimens(team), classes=_classes(self.model, self._class_of(team)))

    def assess_teams(self, team: str, candidates: Sequence[Team]) -> list[Assessment]:
        return [replace(each, team_alone=True) for each in super().assess_teams(team, candidates)]

    def assess_models(self, candidates: Sequence[Mapping[str, Team]]) -> list[Assessment]:
        """Only the model itself. As in `evaluate`, rates are means over the classes that the pictures show."""
        by_class = [self.assessed(frames, lambda frame: [frame.mask])[0] for frames in self.by_class]
        present = [any(frame.objects.any() for frame in frames) for frames in self.by_class]
        shown = [each for each, is_present in zip(by_class, present, strict=True) if is_present] or by_class
        scores = {
            name: sum(each.scores[name] for each in by_class)
            if isinstance(value, int)
            else float(np.mean([each.scores[name] for each in shown]))
            for name, value in by_class[0].scores.items()
        }
        answers = [_of_all_classes(frames) for frames in zip(*self.by_class, strict=True)]
        return [replace(by_class[0], scores=scores, answers=answers)]


def _of_all_classes(frames: Sequence[AnsweredFrame]) -> MaskAnswer:
    """A pixel of the wrong class counts as a false alarm."""
    found = np.any([frame.mask for frame in frames], axis=0)
    objects = np.any([frame.objects & (frame.mask | ~found) for frame in frames], axis=0)
    truth = np.where(frames[0].ignored, np.uint8(IGNORED), np.uint8(MOVING) * objects)
    return MaskAnswer(np.packbits(found), truth)
