"""Scoring picture classifiers, and what the commands need of them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from gpvision.data.drawing import draw_boxes
from gpvision.data.levels import spread
from gpvision.data.picture_sets import input_files
from gpvision.data.pictures import as_bgr, read_picture
from gpvision.errors import InputError, unknown
from gpvision.harness.contracts import Job, Outcome, Scores, Section, Toy
from gpvision.harness.models import teams_of
from gpvision.harness.requests import ApplyRequest
from gpvision.metrics import Confusion
from gpvision.plugins.pictures.datasets import read_classes
from gpvision.vision.labelling import Labelled, label_files, legible
from gpvision.vision.pictures.canvas import compact
from gpvision.vision.pictures.protocol import (
    SHOWN_PICTURES,
    LabelledPictures,
    WholePictureTask,
    sheet_of_mistakes,
)

if TYPE_CHECKING:
    from gpvision.harness.store.reading import Run

_STARTER = """\
task: pictures
seeds: 1

datasets:
  digits: {kind: digits}
  # Your own pictures, in a folder for each class:
  # mine: {path: pictures}
  # split: {path: pictures/train, test: pictures/test}

methods:
  best:
  hog:
  majority:
"""


class PicturesTask(WholePictureTask[LabelledPictures]):
    """Classify whole pictures, given a folder for each class."""

    datasets: ClassVar = {
        "folders": "gpvision.plugins.pictures.datasets:Folders",
        "digits": "gpvision.plugins.pictures.datasets:Digits",
    }
    methods: ClassVar = {
        "paper": "gpvision.plugins.pictures.paper:PaperNetwork",
        "best": "gpvision.plugins.pictures.best:ImageClassifier",
        "gp": "gpvision.plugins.pictures.best:ImageClassifier",
        "regions": "gpvision.plugins.pictures.regions:RegionPrograms",
        "network": "gpvision.plugins.pictures.network:DescriptorNetwork",
        "hog": "gpvision.plugins.pictures.hog:HogSvm",
        "majority": "gpvision.plugins.pictures.majority:Majority",
    }
    renamed: ClassVar = {1: {"gp": "regions", "best": "network"}}
    options = ("classes", "csv", "pictures")
    starter = _STARTER
    columns = ("picture", "fold", "truth", "predicted")

    def run(self, job: Job) -> Outcome:
        _require_positive(job.dataset, job.data.labels)
        outcome = super().run(job)
        if errors := list(getattr(outcome.model, "errors_", ())):
            outcome.scores["training"] = {"iterations": len(errors) - 1, "error": errors[-1]}
        outcome.scores["test"] |= _size(outcome.model)
        return outcome

    def score(self, model: Any, data: LabelledPictures, dataset: Any = None) -> Scores:
        _require_positive(dataset, data.labels)
        known = self.class_names(model)
        if strangers := set(data.labels.tolist()) - set(known):
            raise InputError(
                f"the folder {min(strangers)}: the model knows only {', '.join(known)}; "
                "rename it, or name the others with --classes"
            )
        return super().score(model, data, dataset) | _size(model)

    def measures(self, targets: np.ndarray, answers: np.ndarray, dataset: Any) -> Scores:
        # A model that was fitted in Python may have numbers for labels.
        answers = answers.astype(str)
        counts = {name: Confusion.of(targets == name, answers == name) for name in np.unique(targets)}
        scores = {
            "accuracy": float(np.mean(targets == answers)),
            "balanced_accuracy": float(np.mean([each.tp_rate for each in counts.values()])),
        }
        if (positive := getattr(dataset, "positive", None)) is not None:
            scores |= {"sensitivity": counts[positive].tp_rate, "specificity": counts[positive].tn_rate}
        return scores

    def figures(self, model: Any, data: LabelledPictures, answers: np.ndarray) -> dict[str, Any]:
        # A method that gives one answer for everything has nothing to show.
        wrong = (answers != data.labels) & (len(np.unique(answers)) > 1)
        return sheet_of_mistakes(data.pictures, wrong, lambda k: f"{data.labels[k]} as {answers[k]}", 3, 3)

    def class_names(self, model: Any) -> tuple[str, ...]:
        return tuple(map(str, model.classes_))

    def data_to_explore(self, model: Any, source: str | None, labels: Path | None) -> LabelledPictures | None:
        """Feature programs can also be shown on pictures that have no class."""
        if source is None or labels is not None or not hasattr(model, "filter_trees"):
            return super().data_to_explore(model, source, labels)
        if any(Path(source, name).is_dir() for name in self.class_names(model)):
            return self._labelled(model, source, None)
        paths = spread(input_files([source]), SHOWN_PICTURES)
        names, groups = np.array([path.name for path in paths]), np.arange(len(paths))
        return LabelledPictures(list(map(compact, paths)), np.full(len(paths), ""), names, groups)

    def source_code(self, model: Any, target: str) -> str | None:
        return model.source_code(target) if hasattr(model, "source_code") else None

    def report(self, run: "Run") -> Iterator[Section]:
        means = run.metrics.groupby(["dataset", "method", "metric"], sort=False).value.mean().unstack()
        if "iterations" not in means:
            return
        table = means.dropna(subset="iterations").rename_axis(columns=None).reset_index()
        table["hidden units"] = [run.config["methods"][method].get("hidden") for method in table.method]
        if table["hidden units"].nunique() > 1:
            columns = ["dataset", "method", "hidden units", "iterations", "accuracy"]
            text = "Epochs until the fit on all pictures reached its target error."
            table = table.sort_values(["dataset", "hidden units"])
            yield Section("Iterations by hidden units", text, table[columns])

    def toy(self) -> Toy:
        pictures = list(np.random.default_rng(0).integers(100, size=(36, 12, 12), dtype=np.uint8))
        for index, picture in enumerate(pictures):
            picture[index % 3 * 4 :][:4] += 150
        quick = {"population": 20, "generations": 2, "team_size": 2, "programs": 2, "epochs": 5}
        return Toy((pictures[:30], ["top", "middle", "bottom"] * 10), pictures[30:], quick)

    def read(
        self, method: Any, inputs: Sequence[str], classes: Sequence[str], background: Any
    ) -> LabelledPictures:
        return read_classes(inputs, classes)

    def apply(self, model: Any, request: ApplyRequest) -> None:
        def label(path: Path) -> Labelled:
            picture = read_picture(path, deep=True)
            (probabilities,) = model.predict_proba([picture])
            name, score = str(model.classes_[probabilities.argmax()]), float(probabilities.max())
            row = {"label": name, "score": round(score, 4)}
            return Labelled([row], lambda: _marked(as_bgr(picture, model.levels_), f"{name} {score:.2f}"))

        label_files(input_files(request.inputs), request, ("label", "score"), label)


def _size(model: Any) -> Scores:
    """Of its evolved programs, if it has any."""
    nodes = getattr(model, "nodes_", 0) + sum(team.size for team in teams_of(model).values())
    return {"nodes": nodes} if nodes else {}


def _require_positive(dataset: Any, labels: np.ndarray) -> None:
    if (positive := getattr(dataset, "positive", None)) is not None and positive not in labels:
        raise unknown("class under positive", positive, set(labels.tolist()))


def _marked(picture: np.ndarray, text: str) -> np.ndarray:
    picture, _ = legible(picture)
    return draw_boxes(picture, [(0, 0, picture.shape[1], picture.shape[0])], [text])
