"""Cross-validation and scoring of picture classifiers, and what the commands need of them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from gpvision.data.drawing import contact_sheet, draw_boxes
from gpvision.data.picture_sets import folders_among, input_files, refuse_labels
from gpvision.data.pictures import as_bgr, read_picture
from gpvision.errors import InputError, unknown
from gpvision.harness.contracts import Job, Method, Outcome, Scores, Section, Specimens, Task, Toy
from gpvision.harness.folds import grouped_folds, held_out
from gpvision.harness.requests import ApplyRequest, TrainRequest
from gpvision.metrics import Confusion
from gpvision.plugins.pictures.datasets import Album, compact, read_album
from gpvision.vision.labelling import Labelled, label_files, legible

if TYPE_CHECKING:
    from gpvision.harness.store.reading import Run

_MISTAKES_SHOWN = 9
_SPECIMENS = 1000

_STARTER = """\
task: pictures
seeds: 1

datasets:
  digits: {kind: digits}
  # Your own pictures, in a folder for each class:
  # mine: {path: pictures}

methods:
  gp:
  best:
  majority:
"""


class PicturesTask(Task):
    """Classify whole pictures, given a folder for each class."""

    datasets: ClassVar = {
        "folders": "gpvision.plugins.pictures.datasets:Folders",
        "digits": "gpvision.plugins.pictures.datasets:Digits",
    }
    methods: ClassVar = {
        "paper": "gpvision.plugins.pictures.paper:PaperNetwork",
        "gp": "gpvision.plugins.pictures.evolved:RegionPrograms",
        "best": "gpvision.plugins.pictures.best:DescriptorNetwork",
        "majority": "gpvision.plugins.pictures.base:Majority",
    }
    options = ("classes", "csv", "pictures")
    starter = _STARTER

    def run(self, job: Job) -> Outcome:
        import pandas as pd

        album, positive = job.data, job.dataset.positive
        if positive is not None and positive not in album.labels:
            raise unknown("class under positive", positive, set(album.labels.tolist()))
        predicted, folds = album.labels.copy(), np.zeros(len(album.labels), int)
        splits = grouped_folds(album.labels, album.groups, job.dataset.folds, job.seed)
        for fold, tested in enumerate(splits, 1):
            predicted[tested], folds[tested] = _answers(job.new_method, album, tested), fold
        model = _fitted(job.new_method, album)
        scores = {"test": _scores(album.labels, predicted, positive)}
        if hasattr(model, "errors_"):
            scores["training"] = {"iterations": len(model.errors_) - 1, "error": model.errors_[-1]}
        answers = {"picture": album.names, "fold": folds, "truth": album.labels, "predicted": predicted}
        figures = _mistakes(album, predicted) if job.illustrate else {}
        return Outcome(scores, model, figures, {"predictions": pd.DataFrame(answers)})

    def report(self, run: "Run") -> Iterator[Section]:
        from gpvision.plugins.pictures.report import sections

        return sections(run)

    def toy(self) -> Toy:
        pictures = list(np.random.default_rng(0).integers(100, size=(36, 12, 12), dtype=np.uint8))
        for index, picture in enumerate(pictures):
            picture[index % 3 * 4 :][:4] += 150
        quick = {"population": 20, "generations": 2, "team_size": 2, "epochs": 5}
        return Toy((pictures[:30], ["top", "middle", "bottom"] * 10), pictures[30:], quick)

    def train(self, new_method: Callable[[], Any], request: TrainRequest) -> tuple[Method, Scores]:
        album = read_album(request.inputs, request.classes)
        model = _fitted(lambda: replace(new_method(), classes=request.classes), album)
        tested = held_out(album.labels, album.groups, model.random_state)
        if tested is None:
            return model, {}
        return model, _scores(album.labels[tested], _answers(new_method, album, tested))

    def apply(self, model: Any, request: ApplyRequest) -> None:
        def label(path: Path) -> Labelled:
            picture = read_picture(path, deep=True)
            (chances,) = model.predict_proba([compact(picture)])
            name, score = str(model.classes_[chances.argmax()]), float(chances.max())
            row = {"label": name, "score": round(score, 4)}
            return Labelled([row], lambda: _marked(as_bgr(picture, model.levels_), f"{name} {score:.2f}"))

        label_files(input_files(request.inputs), request, ("label", "score"), label)

    def evaluate(self, model: Any, source: str, labels: Path | None, classes: tuple[str, ...]) -> Scores:
        refuse_labels(labels, source)
        album = read_album([source], classes or folders_among(source, model.classes))
        if strangers := set(album.labels.tolist()) - set(model.classes_):
            raise InputError(
                f"{Path(source) / min(strangers)}: the model knows only {', '.join(model.classes_)}; "
                "rename the folder, or name the others with --classes"
            )
        return _scores(album.labels, model.predict(album.pictures))

    def specimens(self, model: Any, data: Album, team: str) -> Specimens:
        from gpvision.gp import Cases

        album = data.take(np.random.default_rng(0).permutation(len(data.labels)) < _SPECIMENS)
        cases = Cases.of(model.cutouts(model.eight_bit(album.pictures)))
        if not np.isin(album.labels, model.classes_).all():
            return Specimens(cases)
        return Specimens(cases, np.searchsorted(model.classes_, album.labels), tuple(model.classes_.tolist()))


def _fitted(new_method: Callable[[], Any], album: Album) -> Any:
    return new_method().fit(album.pictures, album.labels)


def _answers(new_method: Callable[[], Any], album: Album, tested: np.ndarray) -> np.ndarray:
    """Classes for the tested pictures, from a model that saw only the others."""
    return _fitted(new_method, album.take(~tested)).predict(album.take(tested).pictures)


def _scores(truth: np.ndarray, predicted: np.ndarray, positive: str | None = None) -> Scores:
    counts = {name: Confusion.of(truth == name, predicted == name) for name in np.unique(truth)}
    scores = {
        "accuracy": float(np.mean(truth == predicted)),
        "balanced_accuracy": float(np.mean([each.tp_rate for each in counts.values()])),
    }
    if positive is not None:
        scores |= {"sensitivity": counts[positive].tp_rate, "specificity": counts[positive].tn_rate}
    return scores


def _mistakes(album: Album, predicted: np.ndarray) -> dict[str, Any]:
    wrong = np.flatnonzero(predicted != album.labels)
    # A method that gives one answer for everything has nothing to show.
    if not len(wrong) or len(np.unique(predicted)) == 1:
        return {}
    shown = wrong[:: -(-len(wrong) // _MISTAKES_SHOWN)]
    captions = [f"{album.labels[index]} as {predicted[index]}" for index in shown]
    sheet = contact_sheet([album.pictures[index] for index in shown], captions, columns=3)
    return {f"{len(shown)} of the {len(wrong)} mistakes": sheet}


def _marked(picture: np.ndarray, text: str) -> np.ndarray:
    picture, _ = legible(picture)
    return draw_boxes(picture, [(0, 0, picture.shape[1], picture.shape[0])], [text])
