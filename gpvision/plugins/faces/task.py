"""The faces task: its protocol, and its hooks for the commands."""

from collections.abc import Callable, Iterable
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from gpvision.errors import InputError
from gpvision.gp import Cases
from gpvision.harness.contracts import (
    Inspection,
    Job,
    Outcome,
    Scores,
    Section,
    Specimens,
    StageDescription,
    Task,
    Toy,
)
from gpvision.harness.requests import ApplyRequest, TrainRequest
from gpvision.plugins.faces import explore
from gpvision.plugins.faces.data import toy
from gpvision.plugins.faces.data.folders import FaceData, read_sources
from gpvision.plugins.faces.data.labels import read_photos
from gpvision.plugins.faces.protocol import fit_and_calibrate, held_out_scores, scores_on, survey
from gpvision.vision.windows.detector import WindowDetector

if TYPE_CHECKING:
    from gpvision.harness.store.reading import Run

_HERE = "gpvision.plugins.faces"
SPECIMENS = 2000

STARTER = """\
task: faces
datasets:
  mine:
    path: test  # Photos with a landmarks.txt or boxes.csv.
    validation: validation  # More of the same, on which the threshold is chosen.
    faces: [faces]  # Labelled photos, or crops with one face each.
    scenery: [scenery]  # Pictures without any face.
methods:
  best:
  template:
seeds: 1
"""


class FacesTask(Task[FaceData, WindowDetector]):
    """Find the upright faces in pictures."""

    datasets: ClassVar = {"folders": f"{_HERE}.data.folders:FaceFolders"}
    methods: ClassVar = {
        "paper": f"{_HERE}.methods.paper:PaperNetwork",
        "gp": f"{_HERE}.methods.evolved:FaceCascade",
        "best": f"{_HERE}.methods.best:VerifiedCascade",
        "template": f"{_HERE}.methods.template:MeanFace",
    }
    options = ("labels", "background", "csv", "pictures", "video", "min_size")
    starter = STARTER

    def run(self, job: Job) -> Outcome:
        from gpvision.plugins.faces import plots

        model = job.new_method()
        validation = fit_and_calibrate(model, job.data)
        test = survey(model, job.data.test)
        scores = {"test": test.ranking.measures(model.cutoff)}
        if validation:
            scores["evaluation"] = validation.ranking.measures(model.cutoff) | {"threshold": model.cutoff}
        if measures := model.training_measures():
            scores["training"] = measures
        figures = plots.sheet_of_errors(job.data.test, test, model.cutoff) if job.illustrate else {}
        return Outcome(scores, model, figures, {"curve": plots.curve_table(test.ranking)})

    def fit(self, new_method: Callable[[], Any], data: FaceData, dataset: Any) -> WindowDetector:
        fit_and_calibrate(model := new_method(), data)
        return model

    def score(self, model: WindowDetector, data: FaceData, dataset: Any) -> Scores:
        return scores_on(model, data.test)

    def toy(self) -> Toy:
        rng = np.random.default_rng(0)
        return Toy((toy.examples(rng),), [toy.photo(rng)[0] for _ in range(2)], toy.QUICK)

    def report(self, run: "Run") -> Iterable[Section]:
        from gpvision.plugins.faces import plots

        return plots.sections(run)

    def train(self, new_method: Callable[[], Any], request: TrainRequest) -> tuple[WindowDetector, Scores]:
        if len(request.labels) not in (0, len(request.inputs)):
            raise InputError(
                f"there are {len(request.inputs)} inputs and {len(request.labels)} --labels; "
                "give one for each input, or keep a landmarks.txt or boxes.csv in each labelled folder"
            )
        faces = zip_longest(map(Path, request.inputs), request.labels)
        sources = read_sources(faces, map(Path, request.background))
        scores = held_out_scores(new_method(), sources)
        return new_method().fit(sources.examples()), scores

    def apply(self, model: WindowDetector, request: ApplyRequest) -> None:
        from gpvision.plugins.faces.applying import apply

        apply(model, request)

    def evaluate(
        self, model: WindowDetector, source: str, labels: Path | None, classes: tuple[str, ...]
    ) -> Scores:
        if classes:
            raise InputError("--classes does not apply to the faces task; leave it out")
        return scores_on(model, read_photos(Path(source), labels))

    def data_to_explore(self, model: Any, source: str | None, labels: Path | None) -> FaceData | None:
        if source is None:
            return None
        photos = read_photos(Path(source), labels)
        return FaceData(read_sources([(Path(source), labels)], []).examples(), [], photos)

    def describe(self, model: Any) -> Iterable[StageDescription]:
        return explore.stages_of(model)

    def inspect(self, model: Any, data: FaceData) -> Inspection:
        return explore.CascadeInspection(self, model, data)

    def specimens(self, model: Any, data: FaceData, team: str) -> Specimens:
        windows, truth = model.specimens(data.examples, int(team.rpartition(".")[2]), SPECIMENS)
        return Specimens(Cases.of(windows), truth, ("non-face", "face"))
