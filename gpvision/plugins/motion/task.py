"""The motion task. Each hook imports what is slow to load, so that no command waits for another's libraries."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from gpvision.data.stills import are_stills
from gpvision.errors import InputError
from gpvision.harness.contracts import Inspection, Job, Outcome, Scores, Section, StageDescription, Task, Toy
from gpvision.harness.requests import OUTPUTS, ApplyRequest, TrainRequest
from gpvision.vision.planes.export import source_code

if TYPE_CHECKING:
    from gpvision.harness.store.reading import Run
    from gpvision.plugins.motion.detector import ForegroundDetector
    from gpvision.vision.footage import Footage
    from gpvision.vision.pool import Pool

_PACKAGE = "gpvision.plugins.motion"
_TRAIN_OPTIONS = ("labels", "classes", "background")
_TIME_AND_LINES = ("start", "end", "line", "alerts")


class MotionTask(Task["Footage", "ForegroundDetector"]):
    """Find the pixels of the moving objects that matter in a video."""

    datasets: ClassVar = {
        "video": f"{_PACKAGE}.footage:Video",
        "scene": f"{_PACKAGE}.footage:GeneratedScene",
        "scenes": f"{_PACKAGE}.general.scenes:Scenes",
    }
    methods: ClassVar = {
        "best": f"{_PACKAGE}.best:MotionDetector",
        "pretrained": f"{_PACKAGE}.general.pretraining:Pretrained",
        "paper": f"{_PACKAGE}.paper:Paper",
        "threshold": f"{_PACKAGE}.paper:Threshold",
        "boosting": f"{_PACKAGE}.boosted:Boosted",
        "mog2": f"{_PACKAGE}.subtractors:MOG2",
        "knn": f"{_PACKAGE}.subtractors:KNN",
    }
    options = (
        *_TRAIN_OPTIONS,
        *OUTPUTS,
        "classify",
        "ignore",
        "min_size",
        "min_duration",
        "lead",
        *_TIME_AND_LINES,
    )
    starter = """\
task: motion
seeds: 2
datasets:
  street: {kind: scene, scene: vehicles}
  # mine: {path: my-video.mp4, labels: my-masks}
methods:
  best: {}
  paper: {population: {sweep: [30, 100]}}
"""

    def run(self, job: Job) -> Outcome:
        from gpvision.plugins.motion.cutout_protocol import run_cutouts
        from gpvision.plugins.motion.evaluation.event_protocol import run_events
        from gpvision.plugins.motion.evaluation.few_labels import run_few_labels
        from gpvision.plugins.motion.evaluation.no_labels import run_no_labels, run_pretraining
        from gpvision.plugins.motion.evaluation.track_protocol import run_tracks

        protocols = {
            "few-labels": run_few_labels,
            "no-labels": run_no_labels,
            "cutouts": run_cutouts,
            "events": run_events,
            "tracks": run_tracks,
        }
        return run_pretraining(job) if isinstance(job.data, list) else protocols[job.dataset.protocol](job)

    def fit(self, new_method: Callable[[], Any], data: "Footage", dataset: Any) -> "ForegroundDetector":
        labels = data.labelled.as_boxes() if dataset.boxes_only else data.labelled
        return new_method().fit([replace(data, labels=labels)])

    def score(self, model: "ForegroundDetector", data: "Footage", dataset: Any) -> Scores:
        from gpvision.plugins.motion.evaluation.scoring import tally

        model.check_clip(data.clip)
        return tally(model, data, data.labelled.numbers).scores()

    def toy(self) -> Toy:
        from gpvision.data.scenes import Scene
        from gpvision.vision.footage import Footage

        scene = Scene("ball", length=40, shape=(72, 96))
        evolution = {"generations": 4, "population": 40, "team_size": 2}
        quick = evolution | {"window": 8, "overlap": 4, "histories": [50]}
        return Toy(([Footage(scene, scene.labels.subset(range(10, 40, 5)))],), scene, quick)

    def report(self, run: "Run") -> Iterable[Section]:
        from gpvision.plugins.motion.evaluation.reporting import sections

        return sections(run)

    def refuse_other_tasks_inputs(self, inputs: tuple[str, ...]) -> None:
        for source in filter(are_stills, inputs):
            raise InputError(
                f"{source}: these pictures do not look like video; to mark objects in still pictures, add "
                "--task segmentation, or if they are frames after all, --task motion"
            )

    def train(
        self, new_method: Callable[[], Any], request: TrainRequest
    ) -> tuple["ForegroundDetector", Scores]:
        from gpvision.plugins.motion.commands.train import train_detector

        return train_detector(new_method, request)

    def apply(self, model: "ForegroundDetector", request: ApplyRequest) -> None:
        from gpvision.data.frames import open_clip
        from gpvision.vision.watching import apply_to_clips

        apply_to_clips(model, [open_clip(source) for source in request.inputs], request)

    def evaluate(
        self, model: "ForegroundDetector", source: str, labels: Path | None, classes: tuple[str, ...]
    ) -> Scores:
        from gpvision.vision.footage import open_footage

        footage = open_footage(source, labels, classes or model.classes, strict=bool(classes))
        return self.score(model, footage, None)

    def pool(self, method: Any, source: str) -> "Pool":
        from gpvision.plugins.motion.commands.label import FramePool

        return FramePool(source, method)

    def describe(self, model: Any) -> Iterable[StageDescription]:
        from gpvision.plugins.motion.commands.explore import stages_of

        return stages_of(model)

    def inspect(self, model: Any, data: "Footage") -> Inspection:
        from gpvision.plugins.motion.commands.explore import inspection_of

        return inspection_of(self, model, data)

    def data_to_explore(self, model: Any, source: str | None, labels: Path | None) -> Any:
        from gpvision.plugins.motion.commands.explore import footage_for

        return footage_for(source, labels, model.classes)

    def source_code(self, model: Any, target: str) -> str:
        return source_code(model.pipeline(), target)
