"""The faces task: its protocol, and its hooks for the commands."""

from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from gpvision.errors import InputError
from gpvision.gp import Cases
from gpvision.harness.contracts import Exhibit, Job, Outcome, Scores, Section, Specimens, Task, Toy
from gpvision.harness.requests import ApplyRequest, TrainRequest
from gpvision.plugins.faces import toy
from gpvision.plugins.faces.data import FaceData, read_examples
from gpvision.plugins.faces.detector import Detector
from gpvision.plugins.faces.labels import read_photos
from gpvision.plugins.faces.protocol import fit_and_calibrate, survey

if TYPE_CHECKING:
    from gpvision.harness.store.reading import Run

_HERE = "gpvision.plugins.faces"
SPECIMENS, EXHIBITS = 2000, 12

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


class FacesTask(Task):
    """Find the upright faces in pictures."""

    datasets: ClassVar = {"folders": f"{_HERE}.data:FaceFolders"}
    methods: ClassVar = {
        "paper": f"{_HERE}.paper:PaperNetwork",
        "gp": f"{_HERE}.evolved:EvolvedCascade",
        "best": f"{_HERE}.best:VerifiedCascade",
        "template": f"{_HERE}.template:MeanFace",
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
        figures: dict[str, Any] = {}
        if job.illustrate:
            figures[plots.LEGEND] = plots.sheet_of_errors(job.data.test, test, model.cutoff)
        return Outcome(scores, model, figures, {"curve": plots.curve_table(test.ranking)})

    def toy(self) -> Toy:
        random = np.random.default_rng(0)
        return Toy((toy.examples(random),), [toy.photo(random)[0] for _ in range(2)], toy.QUICK)

    def report(self, run: "Run") -> Iterable[Section]:
        from gpvision.plugins.faces import plots

        return plots.sections(run)

    def train(self, new_method: Callable[[], Any], request: TrainRequest) -> tuple[Detector, Scores]:
        if len(request.labels) not in (0, len(request.inputs)):
            raise InputError(
                f"there are {len(request.inputs)} inputs and {len(request.labels)} --labels; "
                "give one for each input, or keep a landmarks.txt or boxes.csv in each labelled folder"
            )
        faces = zip_longest(map(Path, request.inputs), request.labels)
        return new_method().fit(read_examples(faces, map(Path, request.background))), {}

    def apply(self, model: Detector, request: ApplyRequest) -> None:
        from gpvision.plugins.faces.applying import apply

        apply(model, request)

    def evaluate(self, model: Detector, source: str, labels: Path | None, classes: tuple[str, ...]) -> Scores:
        if classes:
            raise InputError("--classes does not apply to the faces task; leave it out")
        return survey(model, read_photos(Path(source), labels)).ranking.measures(model.cutoff)

    def data_to_explore(self, model: Any, source: str | None, labels: Path | None) -> FaceData | None:
        if source is None:
            return None
        photos = read_photos(Path(source), labels)
        return FaceData(read_examples([(Path(source), labels)], []), [], photos)

    def specimens(self, model: Any, data: FaceData, team: str) -> Specimens:
        windows, truth = model.specimens(data.examples, int(team.rpartition(".")[2]), SPECIMENS)
        return Specimens(Cases.of(windows), truth, ("non-face", "face"))

    def exhibits(self, model: Any, data: FaceData, team: str) -> Iterator[Exhibit]:
        from gpvision.plugins.faces import plots

        for photo in (data.validation or data.test)[:EXHIBITS]:
            pixels = photo.pixels()
            marked = plots.marked_errors(photo, model.detect(pixels).boxes_within(pixels.shape))
            yield Exhibit(photo.path.name, pixels, marked, plots.LEGEND)
