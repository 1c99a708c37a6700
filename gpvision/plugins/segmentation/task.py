"""Scoring segmenters, and what the commands need of them."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from gpvision.data.class_masks import OBJECT, UNLABELLED, has_labels
from gpvision.data.drawing import ERROR_LEGEND, contact_sheet, mark_errors
from gpvision.data.labels.drawn import plain_name
from gpvision.data.levels import spread
from gpvision.data.picture_sets import input_files
from gpvision.data.pictures import as_bgr, resized, write_picture
from gpvision.errors import InputError
from gpvision.harness.contracts import (
    FilterNode,
    Inspection,
    Job,
    Outcome,
    Scores,
    StageDescription,
    Task,
    Toy,
)
from gpvision.harness.requests import ApplyRequest, TrainRequest
from gpvision.metrics import Confusion, ratio
from gpvision.plugins.segmentation import explore
from gpvision.plugins.segmentation.applying import apply_to_files
from gpvision.plugins.segmentation.base import SegmentationMethod, pixels_of
from gpvision.plugins.segmentation.datasets import MaskedPictures, read_pictures
from gpvision.plugins.segmentation.generated import dish
from gpvision.vision.planes.export import source_code
from gpvision.vision.pool import Pool

log = logging.getLogger(__name__)

HELD_OUT_FOLDS, SHEET_PICTURES, SHEET_SIDE = 5, 12, 480
# The model that `train` scores stops after this many stages, to save time.
TRIAL_STAGES = 3


_STARTER = """\
task: segmentation
seeds: 1

datasets:
  dishes: {kind: dishes}
  # Your own pictures, in `images`, with masks of the same names in `masks`:
  # mine: {path: pictures}
  # split: {path: pictures/train, test: pictures/test}

methods:
  best:
  threshold:
"""


class SegmentationTask(Task[MaskedPictures, Any]):
    """Mark the pixels of objects in still pictures, given a few with masks, polygons or scribbles."""

    datasets: ClassVar = {
        "folder": "gpvision.plugins.segmentation.datasets:Folder",
        "dishes": "gpvision.plugins.segmentation.datasets:Dishes",
    }
    methods: ClassVar = {
        "best": "gpvision.plugins.segmentation.best:Segmenter",
        "forest": "gpvision.plugins.segmentation.baselines:Forest",
        "threshold": "gpvision.plugins.segmentation.baselines:GreyThreshold",
    }
    options = ("labels", "classes", "masks", "pictures", "csv", "min_size")
    starter = _STARTER

    def fit(self, new_method: Callable[[], Any], data: MaskedPictures, dataset: Any = None) -> Any:
        return new_method().fit(*data.training())

    def score(self, model: Any, data: MaskedPictures, dataset: Any = None) -> Scores:
        return _scores(model, _counts(model, data))

    def run(self, job: Job) -> Outcome:
        if not (folds := job.data.folds(job.dataset.folds, job.seed)):
            raise InputError("too few pictures show each class to both train and test on; add some")
        counts = sum(
            _counts(self.fit(job.new_method, job.data.take(~each)), job.data.take(each)) for each in folds
        )
        model = self.fit(job.new_method, job.data)
        figures = (
            {f"On its training pictures ({ERROR_LEGEND})": _sheet(model, job.data)} if job.illustrate else {}
        )
        return Outcome({"test": _scores(model, counts)}, model, figures)

    def toy(self) -> Toy:
        pictures, masks = zip(*(dish(seed, 64) for seed in range(3)), strict=True)
        quick = {
            "stages": 2,
            "filter_population": 8,
            "filter_generations": 1,
            "team_size": 1,
            "generations": 2,
        }
        return Toy(
            (pictures[:2], masks[:2]), pictures[2], quick | {"trees": 25, "sigmas": (1, 2), "pixels": 1000}
        )

    def train(self, new_method: Callable[[], Any], request: TrainRequest) -> tuple[Any, Scores]:
        sheet = request.claim_check_picture()
        data = read_pictures(list(map(Path, request.inputs)), request.labels, request.classes)
        model, scores = self.fit(new_method, data), {}
        log.info("learnt %s from %d pictures", ", ".join(model.classes_), len(data.pictures))
        write_picture(sheet, _sheet(model, data))
        log.info("look at %s to check the labels and the results (%s)", sheet, ERROR_LEGEND)
        if folds := data.folds(HELD_OUT_FOLDS, model.random_state):
            trial = new_method()
            if hasattr(trial, "stages"):
                trial = replace(trial, stages=min(trial.stages, TRIAL_STAGES))
            scores = self.score(self.fit(lambda: trial, data.take(~folds[0])), data.take(folds[0]))
            scores.pop("nodes", None)
        else:
            log.warning("too few pictures show each class to hold any out, so there is no score")
        return model, scores

    def apply(self, model: Any, request: ApplyRequest) -> None:
        apply_to_files(model, request)

    def evaluate(self, model: Any, source: str, labels: Path | None, classes: tuple[str, ...]) -> Scores:
        return self.score(model, read_pictures([Path(source)], [labels] if labels else [], classes))

    def pool(self, method: Any, source: str) -> Pool:
        from gpvision.plugins.segmentation.pool import PicturePool

        return PicturePool(Path(source))

    def data_to_explore(self, model: Any, source: str | None, labels: Path | None) -> MaskedPictures | None:
        if source is None:
            return None
        if labels or has_labels(Path(source)):
            return read_pictures([Path(source)], [labels] if labels else [])
        paths = spread(input_files([source]), explore.PICTURES)
        return MaskedPictures([path.name for path in paths], list(map(pixels_of, paths)), [])

    def describe(self, model: Any) -> Iterable[StageDescription]:
        return explore.stages_of(model)

    def inspect(self, model: Any, data: MaskedPictures) -> Inspection:
        return explore.SegmenterInspection(self, model, data, list(_in_models_terms(model, data)))

    def filters(self, model: Any, picture: np.ndarray | None) -> Iterable[tuple[str, FilterNode]]:
        return model.filter_trees(picture).items() if hasattr(model, "filter_trees") else ()

    def source_code(self, model: Any, target: str) -> str:
        return source_code(model.pipeline(), target)


def _in_models_terms(
    model: SegmentationMethod, data: MaskedPictures
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each mask with the values that the model would give, and where it has labels."""
    values = dict(zip(map(plain_name, model.classes_), model.ids_, strict=True))
    is_one = len(values) == 1 and (len(data.classes) == 1 or OBJECT in values)
    table = np.zeros(256, np.uint8)
    table[1 : len(data.classes) + 1] = [
        255 if is_one else values.get(plain_name(name), 0) for name in data.classes
    ]
    if model.background_ is not None and model.background_ in data.classes:
        table[1 + data.classes.index(model.background_)] = 0
    if data.masks and not table.any():
        raise InputError(
            f"the labels mark {', '.join(data.classes)}, and the model knows {', '.join(model.classes_)}"
        )
    for mask in data.masks:
        yield table[mask], (mask != UNLABELLED) & ((mask != 0) | (model.background_ not in data.classes))


def _counts(model: SegmentationMethod, data: MaskedPictures) -> np.ndarray:
    """A row of `Confusion` for each class, over all labelled pixels."""
    counts = np.zeros((len(model.ids_), 4), np.int64)
    for picture, (truth, known) in zip(data.pictures, _in_models_terms(model, data), strict=True):
        answer, truth = model.predict(picture)[known], truth[known]
        counts += [Confusion.of(truth == value, answer == value) for value in model.ids_]
    return counts


def _scores(model: Any, counts: Any) -> Scores:
    """Means over the classes that the labels show."""
    shown = counts[:, 0] + counts[:, 2] > 0
    tp, fp, fn, _ = each = Confusion(*counts[shown if shown.any() else ...].T)
    measures = {
        "f_measure": each.f_measure,
        "iou": ratio(tp, tp + fp + fn),
        "precision": each.precision,
        "recall": each.tp_rate,
    }
    scores = {name: float(np.mean(values)) for name, values in measures.items()}
    if len(counts) > 1:
        scores |= {
            f"f_measure of {model.classes_[k]}": float(Confusion(*counts[k]).f_measure)
            for k in np.flatnonzero(shown)
        }
    return scores | ({"nodes": model.size} if hasattr(model, "size") else {})


def _sheet(model: SegmentationMethod, data: MaskedPictures) -> np.ndarray:
    few = data.take(np.isin(np.arange(len(data.names)), spread(range(len(data.names)), SHEET_PICTURES)))
    tiles = []
    for picture, (truth, known) in zip(few.pictures, _in_models_terms(model, few), strict=True):
        answer, zoom = model.predict(picture), min(1, SHEET_SIDE / max(truth.shape))
        # Another class's pixel counts as a false alarm.
        marked = mark_errors(
            as_bgr(picture, model.levels_), answer, truth * ((answer == truth) | (answer == 0)), ~known
        )
        tiles.append(
            resized(marked, (max(1, round(len(truth) * zoom)), max(1, round(truth.shape[1] * zoom))))
        )
    return contact_sheet(tiles, few.names, columns=4)
