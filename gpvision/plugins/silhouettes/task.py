"""Cross-validation and scoring of silhouette classifiers, and what the commands need of them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from gpvision.data.picture_sets import class_files, folders_among, refuse_labels
from gpvision.errors import InputError
from gpvision.harness.contracts import Job, Method, Outcome, Scores, Section, Specimens, Task, Toy
from gpvision.harness.folds import grouped_folds, held_out
from gpvision.harness.requests import ApplyRequest, TrainRequest
from gpvision.metrics import Confusion
from gpvision.plugins.silhouettes import puppets
from gpvision.plugins.silhouettes.base import HUMAN, NOT_HUMAN, is_confident, is_human
from gpvision.plugins.silhouettes.datasets import Silhouettes, read_silhouettes
from gpvision.plugins.silhouettes.labelling import label_silhouettes
from gpvision.plugins.silhouettes.masks import MaskReader

if TYPE_CHECKING:
    from gpvision.harness.store.reading import Run

_SPECIMENS = 2000

_STARTER = """\
task: silhouettes
seeds: 1

datasets:
  # A folder named human and one or more others, each of masks. A folder within one of them is a subject.
  mine: {path: silhouettes}

methods:
  paper:
  gp:
  best:
  aspect-ratio:
"""


class SilhouettesTask(Task):
    """Tell people from everything else by their silhouettes."""

    datasets: ClassVar = {"masks": "gpvision.plugins.silhouettes.datasets:MaskFolders"}
    methods: ClassVar = {
        "paper": "gpvision.plugins.silhouettes.paper:ProfileNetwork",
        "gp": "gpvision.plugins.silhouettes.evolved:ShapePrograms",
        "best": "gpvision.plugins.silhouettes.best:OutlineNetwork",
        "aspect-ratio": "gpvision.plugins.silhouettes.base:AspectRatio",
    }
    options = ("classes", "background", "subtract", "csv", "pictures")
    starter = _STARTER

    def run(self, job: Job) -> Outcome:
        import pandas as pd

        from gpvision.plugins.silhouettes.figures import figures_of

        data = job.data
        left_out = _sources(data) if job.dataset.leave_sources_out else {}
        answers, folds = np.zeros(len(data.human)), np.zeros(len(data.human), int)
        splits = grouped_folds(data.labels, data.groups, job.dataset.folds, job.seed)
        for fold, tested in enumerate(splits, 1):
            answers[tested], folds[tested] = _answers(job.new_method, data, tested), fold
        scores = {"test": _scores(data.human, answers)}
        for source, tested in left_out.items():
            scores[f"without-{source}"] = _scores(data.human[tested], _answers(job.new_method, data, tested))
        model = job.new_method().fit(data.shapes, data.human)
        table = pd.DataFrame({"mask": data.names, "fold": folds, "human": data.human, "score": answers})
        figures = figures_of(model, data, answers) if job.illustrate else {}
        return Outcome(scores, model, figures, {"predictions": table})

    def report(self, run: "Run") -> Iterator[Section]:
        from gpvision.plugins.silhouettes.report import sections

        return sections(run)

    def toy(self) -> Toy:
        random = np.random.default_rng(0)
        shapes = [make(random) for make in (puppets.person, puppets.animal) * 18]
        quick = {
            "population": 20,
            "generations": 2,
            "team_size": 2,
            "epochs": 5,
            "worn_copies": 40,
            "generated": 40,
        }
        return Toy((shapes[:30], np.arange(30) % 2 == 0), shapes[30:], quick)

    def train(self, new_method: Callable[[], Any], request: TrainRequest) -> tuple[Method, Scores]:
        model = replace(new_method(), classes=request.classes)
        reader = MaskReader(model.polarity, request.background)
        data = read_silhouettes(class_files(request.inputs), reader, request.classes)
        model.fit(data.shapes, data.human)
        tested = held_out(data.labels, data.groups, model.random_state)
        if tested is None:
            return model, {}
        return model, _scores(data.human[tested], _answers(new_method, data, tested))

    def apply(self, model: Any, request: ApplyRequest) -> None:
        label_silhouettes(model, request)

    def evaluate(self, model: Any, source: str, labels: Path | None, classes: tuple[str, ...]) -> Scores:
        data = _labelled(model, source, labels, classes)
        return _scores(data.human, model.predict(data.shapes))

    def data_to_explore(self, model: Any, source: str | None, labels: Path | None) -> Silhouettes | None:
        return None if source is None else _labelled(model, source, labels)

    def specimens(self, model: Any, data: Silhouettes, team: str) -> Specimens:
        from gpvision.gp import Cases

        few = data.take(np.random.default_rng(0).permutation(len(data.human)) < _SPECIMENS)
        return Specimens(Cases.of(model.cutouts(few.shapes)), few.human.astype(int), (NOT_HUMAN, HUMAN))


def _labelled(model: Any, source: str, labels: Path | None, classes: tuple[str, ...] = ()) -> Silhouettes:
    refuse_labels(labels, source)
    files = class_files([source])
    return read_silhouettes(
        files, MaskReader(model.polarity), classes or folders_among(source, model.classes)
    )


def _answers(new_method: Callable[[], Any], data: Silhouettes, tested: np.ndarray) -> np.ndarray:
    """Scores for the tested shapes, from a model that saw none of their subjects."""
    training = data.take(~np.isin(data.groups, data.groups[tested]))
    return new_method().fit(training.shapes, training.human).predict(data.take(tested).shapes)


def _sources(data: Silhouettes) -> dict[str, np.ndarray]:
    sources = data.sources
    members = {str(source): sources == source for source in np.unique(sources)}
    for source, tested in members.items():
        if len(np.unique(data.human[~tested])) < 2:
            raise InputError(
                f"without {source} only one class is left; add another source, or turn off leave_sources_out"
            )
    return members


def _scores(human: np.ndarray, answers: np.ndarray) -> Scores:
    """A measure of a class that is absent is left out, rather than given as 0."""
    counts = Confusion.of(human, is_human(answers))
    scores = {"accuracy": counts.accuracy}
    if human.any():
        scores |= {"sensitivity": counts.tp_rate, "mean_human_score": answers[human].mean()}
    if not human.all():
        scores |= {"specificity": counts.tn_rate, "mean_other_score": answers[~human].mean()}
    return scores | {"confident": is_confident(answers).mean()}
