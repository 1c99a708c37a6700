"""Scoring silhouette classifiers, and what the commands need of them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from gpvision.data.picture_sets import class_files
from gpvision.errors import InputError
from gpvision.harness.contracts import Job, Outcome, Scores, Section, Toy
from gpvision.harness.requests import ApplyRequest
from gpvision.metrics import Confusion
from gpvision.plugins.silhouettes import puppets
from gpvision.plugins.silhouettes.base import HUMAN, NOT_HUMAN, is_confident, is_human
from gpvision.plugins.silhouettes.datasets import Silhouettes, read_silhouettes
from gpvision.plugins.silhouettes.labelling import label_silhouettes
from gpvision.plugins.silhouettes.masks import MaskReader
from gpvision.vision.pictures.protocol import WholePictureTask

if TYPE_CHECKING:
    from gpvision.harness.store.reading import Run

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


class SilhouettesTask(WholePictureTask[Silhouettes]):
    """Tell people from everything else by their silhouettes."""

    datasets: ClassVar = {"masks": "gpvision.plugins.silhouettes.datasets:MaskFolders"}
    methods: ClassVar = {
        "paper": "gpvision.plugins.silhouettes.paper:ProfileNetwork",
        "gp": "gpvision.plugins.silhouettes.evolved:ShapePrograms",
        "features": "gpvision.plugins.silhouettes.features:ShapeFeatures",
        "best": "gpvision.plugins.silhouettes.best:OutlineNetwork",
        "aspect-ratio": "gpvision.plugins.silhouettes.base:AspectRatio",
    }
    options = ("classes", "background", "subtract", "csv", "pictures")
    starter = _STARTER
    columns = ("mask", "fold", "human", "score")
    most_specimens = 2000

    def run(self, job: Job) -> Outcome:
        left_out = _sources(job.data) if job.dataset.leave_sources_out else {}
        outcome = super().run(job)
        for source, tested in left_out.items():
            outcome.scores[f"without-{source}"] = self.held_out_scores(job.new_method, job.data, tested)
        return outcome

    def measures(self, targets: np.ndarray, answers: np.ndarray, dataset: Any) -> Scores:
        """A measure of a class that is absent is left out, rather than given as 0."""
        counts = Confusion.of(targets, is_human(answers))
        scores = {"accuracy": counts.accuracy}
        if targets.any():
            scores |= {"sensitivity": counts.tp_rate, "mean_human_score": answers[targets].mean()}
        if not targets.all():
            scores |= {"specificity": counts.tn_rate, "mean_other_score": answers[~targets].mean()}
        return scores | {"confident": is_confident(answers).mean()}

    def figures(self, model: Any, data: Silhouettes, answers: np.ndarray) -> dict[str, Any]:
        from gpvision.plugins.silhouettes.figures import figures_of

        return figures_of(model, data, answers)

    def class_names(self, model: Any) -> tuple[str, ...]:
        return NOT_HUMAN, HUMAN

    def report(self, run: "Run") -> Iterator[Section]:
        from gpvision.harness.report.tables import summary

        left_out = run.metrics[run.metrics.split.str.startswith("without-")].query("metric == 'accuracy'")
        if len(left_out):
            text = (
                "Accuracy on each source, of a model trained on the others. Where a source holds one class, the "
                "folds above can be won by recognising the source, and this cannot."
            )
            table = summary(left_out.assign(split=left_out.split.str.removeprefix("without-")), "split")
            yield Section("Each source left out", text, table)

    def toy(self) -> Toy:
        rng = np.random.default_rng(0)
        shapes = [make(rng) for make in (puppets.person, puppets.animal) * 18]
        evolution = {"population": 20, "generations": 2, "team_size": 2, "programs": 2}
        quick = evolution | {"epochs": 5, "worn_copies": 40, "generated": 40}
        return Toy((shapes[:30], np.arange(30) % 2 == 0), shapes[30:], quick)

    def read(
        self, method: Any, inputs: Sequence[str], classes: Sequence[str], background: Any
    ) -> Silhouettes:
        return read_silhouettes(class_files(inputs), MaskReader(method.polarity, background), classes)

    def apply(self, model: Any, request: ApplyRequest) -> None:
        label_silhouettes(model, request)

    def answer_names(self, model: Any, pictures: Sequence[np.ndarray]) -> np.ndarray:
        return np.take(self.class_names(model), is_human(model.predict(pictures)))

    def data_to_explore(self, model: Any, source: str | None, labels: Path | None) -> Silhouettes | None:
        return None if source is None else self._labelled(model, source, labels)


def _sources(data: Silhouettes) -> dict[str, np.ndarray]:
    sources = data.sources
    members = {str(source): sources == source for source in np.unique(sources)}
    for source, tested in members.items():
        if len(np.unique(data.human[~tested])) < 2:
            raise InputError(
                f"without {source} only one class is left; add another source, or turn off leave_sources_out"
            )
    return members
