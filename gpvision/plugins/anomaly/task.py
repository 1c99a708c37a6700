"""The anomaly task: train on normal clips, and score each frame of others."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from gpvision.errors import InputError
from gpvision.harness.contracts import Job, Outcome, Scores, Section, Specimens, Task, Toy
from gpvision.harness.requests import ApplyRequest, TrainRequest

if TYPE_CHECKING:
    from gpvision.harness.store.reading import Run
    from gpvision.plugins.anomaly.datasets import Recordings
    from gpvision.plugins.anomaly.detector import AnomalyDetector

log = logging.getLogger(__name__)

_MOST_SPECIMENS = 1500
_SPECIMEN_EXCERPTS = 4

STARTER = """\
task: anomaly
datasets:
  mine:
    # Train/ holds normal videos or folders of frames. Test/ holds others, each with its masks in NAME_gt/.
    path: my-camera
methods:
  best:
    false_alarm_rate: 0.01
  paper:
  energy:
seeds: 1
"""


class AnomalyTask(Task["Recordings", "AnomalyDetector"]):
    """Find abnormal events in the video of a fixed camera."""

    datasets: ClassVar = {"ucsd": "gpvision.plugins.anomaly.datasets:Ucsd"}
    methods: ClassVar = {
        "paper": "gpvision.plugins.anomaly.methods.paper:SparseCombinations",
        "gp": "gpvision.plugins.anomaly.methods.evolved:EvolvedWithCombinations",
        "best": "gpvision.plugins.anomaly.methods.evolved:EvolvedScore",
        "energy": "gpvision.plugins.anomaly.methods.energy:MotionEnergy",
    }
    options = ("csv", "events", "masks", "video", "clips", "ignore", "min_size", "min_duration", "lead")
    starter = STARTER

    def run(self, job: Job) -> Outcome:
        from gpvision.plugins.anomaly.plots import peak_frames
        from gpvision.plugins.anomaly.scoring import score_clips

        if not job.data.test:
            raise InputError(
                f"{job.dataset.path}: must hold the folders Train and Test, as UCSDped2 does; "
                "or name the labelled clips with `test: PATH`"
            )
        model = self.fit(job.new_method, job.data, job.dataset)
        scores, frames = score_clips(model, job.data.test)
        caption = "each clip's highest score"
        figures = {caption: peak_frames(model, job.data.test, frames)} if job.illustrate else {}
        return Outcome({"test": scores}, model, figures, {"frames": frames})

    def fit(self, new_method: Callable[[], Any], data: "Recordings", dataset: Any) -> "AnomalyDetector":
        return new_method().fit(data.normal)

    def score(self, model: "AnomalyDetector", data: "Recordings", dataset: Any) -> Scores:
        return self.evaluate(model, str(dataset.path), None, ())

    def toy(self) -> Toy:
        from gpvision.plugins.anomaly.walkway import Walkway

        normal = [Walkway(seed, 30) for seed in range(4)]
        quick = {"population": 30, "generations": 2, "team_size": 2, "takes": 1, "most_combinations": 3}
        return Toy((normal,), Walkway(9, 30, running=range(10, 31)), quick)

    def report(self, run: "Run") -> Iterable[Section]:
        from gpvision.plugins.anomaly.plots import sections

        return sections(run.table("frames"))

    def train(self, new_method: Callable[[], Any], request: TrainRequest) -> tuple["AnomalyDetector", Scores]:
        from gpvision.plugins.anomaly.datasets import open_clips

        model = new_method().fit(open_clips(request.inputs))
        rate = model.false_alarm_rate
        log.info("scores above %.3g raise an alarm, for a false-alarm rate of %g", model.threshold, rate)
        model.warn_of_short_video()
        return model, {}

    def apply(self, model: Any, request: ApplyRequest) -> None:
        from gpvision.plugins.anomaly.applying import apply_detector

        apply_detector(model, request)

    def evaluate(self, model: Any, source: str, labels: Path | None, classes: tuple[str, ...]) -> Scores:
        from gpvision.plugins.anomaly.datasets import labelled_clips
        from gpvision.plugins.anomaly.scoring import score_clips

        return score_clips(model, labelled_clips(source, labels, classes))[0]

    def export_note(self, model: Any) -> str:
        return (
            "This is only the team, and its output is not the anomaly score. A moving cell scores\n"
            f"    {model.score_formula()}\n"
            "where team is that output. The features and the threshold need the model: see docs/anomaly.md."
        )

    def data_to_explore(self, model: Any, source: str | None, labels: Path | None) -> "Recordings | None":
        from gpvision.plugins.anomaly.datasets import Recordings, open_clips

        if labels is not None:
            raise InputError("the explorer makes its own anomalies from normal video; leave out --labels")
        return None if source is None else Recordings(open_clips([source]), [])

    def specimens(self, model: Any, data: "Recordings", team: str) -> Specimens:
        """Cells of the normal video and of anomalies made from it, in equal numbers as far as they go."""
        from gpvision.gp import Cases

        rng = np.random.default_rng(0)
        features, abnormal, _ = model.examples(model.parts(data.normal), _SPECIMEN_EXCERPTS, rng)
        of_each = [rng.permutation(np.flatnonzero(abnormal == k))[:_MOST_SPECIMENS] for k in (0, 1)]
        rows = np.concatenate(of_each)
        return Specimens(
            Cases.of(features[rows]),
            abnormal[rows].astype(int),
            ("normal", "abnormal"),
            answers_of=lambda scores: model.cell_scores(scores[:, 0], features[rows].T) > model.threshold,
        )
