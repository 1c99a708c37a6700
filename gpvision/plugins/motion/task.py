"""The motion task. Each hook imports what it needs, so that no command waits for another's libraries."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from gpvision.harness.contracts import Exhibit, Job, Outcome, Scores, Section, Specimens, Task, Toy
from gpvision.harness.requests import OUTPUTS, ApplyRequest, TrainRequest

if TYPE_CHECKING:
    from gpvision.harness.store.reading import Run
    from gpvision.plugins.motion.detector import Detector

_PACKAGE = "gpvision.plugins.motion"


class MotionTask(Task):
    """Find the pixels of the moving objects that matter in a video."""

    datasets: ClassVar = {"video": f"{_PACKAGE}.footage:Video", "scene": f"{_PACKAGE}.footage:GeneratedScene"}
    methods: ClassVar = {
        "best": f"{_PACKAGE}.best:Best",
        "paper": f"{_PACKAGE}.paper:Paper",
        "threshold": f"{_PACKAGE}.paper:Threshold",
        "boosting": f"{_PACKAGE}.boosted:Boosted",
        "mog2": f"{_PACKAGE}.subtractors:MOG2",
        "knn": f"{_PACKAGE}.subtractors:KNN",
    }
    options = (
        "labels",
        "classes",
        "background",
        *OUTPUTS,
        "classify",
        "ignore",
        "min_size",
        "min_duration",
        "lead",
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
        from gpvision.plugins.motion.event_protocol import run_events
        from gpvision.plugins.motion.few_labels import run_few_labels

        protocols = {"few-labels": run_few_labels, "cutouts": run_cutouts, "events": run_events}
        return protocols[job.dataset.protocol](job)

    def toy(self) -> Toy:
        from gpvision.data.scenes import Scene
        from gpvision.plugins.motion.footage import Footage

        scene = Scene("ball", length=40, shape=(72, 96))
        quick = {
            "generations": 4,
            "population": 40,
            "team_size": 2,
            "window": 8,
            "overlap": 4,
            "histories": [50],
        }
        return Toy(([Footage(scene, scene.labels.subset(range(10, 40, 5)))],), scene, quick)

    def report(self, run: "Run") -> Iterable[Section]:
        from gpvision.plugins.motion.reporting import sections

        return sections(run)

    def train(self, new_method: Callable[[], Any], request: TrainRequest) -> tuple["Detector", Scores]:
        from gpvision.plugins.motion.training import train_detector

        return train_detector(new_method, request)

    def apply(self, model: "Detector", request: ApplyRequest) -> None:
        from gpvision.plugins.motion.applying import apply_detector

        apply_detector(model, request)

    def evaluate(
        self, model: "Detector", source: str, labels: Path | None, classes: tuple[str, ...]
    ) -> Scores:
        from gpvision.plugins.motion.footage import open_footage
        from gpvision.plugins.motion.scoring import tally

        footage = open_footage(source, labels, classes or model.classes, strict=bool(classes))
        model.check_clip(footage.clip)
        return tally(model, footage, footage.labelled.numbers).scores()

    def specimens(self, model: Any, data: Any, team: str) -> Specimens:
        from gpvision.plugins.motion.explore import specimens

        return specimens(model, data, team)

    def exhibits(self, model: Any, data: Any, team: str) -> Iterable[Exhibit]:
        from gpvision.plugins.motion.explore import exhibits

        return exhibits(model, data, team)

    def data_to_explore(self, model: Any, source: str | None, labels: Path | None) -> Any:
        from gpvision.plugins.motion.explore import footage_for

        return footage_for(source, labels, model.classes)

    def source_code(self, model: Any, target: str) -> str:
        from gpvision.plugins.motion.export import c, pipeline, python

        return {"python": python.source, "c": c.source}[target](pipeline.Pipeline.of(model))

    def choose_frames(self, source: str, count: int, out: Path) -> list[Path]:
        from gpvision.data.frames import open_clip
        from gpvision.plugins.motion.choosing import write_frames

        return write_frames(open_clip(source), count, out)

    def demo(self, out: Path) -> list[Path]:
        from gpvision.plugins.motion.demo import run_demo

        return run_demo(out)
