"""The few-label protocol: learn from a few early frames, then answer for every pixel of the later ones."""

import json
from dataclasses import replace

from gpvision.errors import InputError
from gpvision.harness.contracts import Job, Outcome
from gpvision.metrics import ratio
from gpvision.plugins.motion.best import MotionDetector
from gpvision.plugins.motion.detector import ForegroundDetector
from gpvision.plugins.motion.evaluation.event_protocol import objects_flagged
from gpvision.plugins.motion.evaluation.scoring import LIGHTS, error_sheet, tally
from gpvision.plugins.motion.general.pretraining import Pretrained
from gpvision.threads import one_thread
from gpvision.vision.footage import Footage, evenly
from gpvision.vision.views import View

_evolved: dict[str, Pretrained] = {}


def split_of(footage: Footage, count: int) -> tuple[list[int], list[int]]:
    """The frames to learn from and those to score.

    Without a split.json, the former are spread over the first half of the frames that show an object.
    """
    labelled = footage.labelled.numbers
    if footage.split is None:
        early = footage.with_objects[: len(footage.with_objects) // 2]
        given, scored = evenly(early, count), [number for number in labelled if early and number > early[-1]]
    else:
        given, scored = footage.split[0], [number for number in labelled if number in footage.split[1]]
        if count < len(given):
            given = evenly(Footage(footage.clip, footage.labelled.subset(given)).with_objects, count)
    if not given or not scored:
        raise InputError(
            f"{footage.clip.name}: needs labelled frames with objects to learn from, and later ones"
        )
    return given, scored


def training_part(footage: Footage, count: int = 25, boxes_only: bool = False) -> Footage:
    """All that a method may see: those labels, and the frames up to the last of them."""

    def cut_off() -> Footage:
        given, _ = split_of(footage, count)
        labels = footage.labelled.subset(given)
        return Footage(View(footage.clip, last=given[-1]), labels.as_boxes() if boxes_only else labels)

    return footage.remembered(("training", count, boxes_only), cut_off)


def run_few_labels(job: Job) -> Outcome:
    footage, count = job.data, job.dataset.labelled_frames
    method = job.new_method()
    if job.dataset.pretraining and isinstance(method, MotionDetector) and method.has_base:
        method.building_on(base_for(job, Pretrained(random_state=job.seed)))
    return scored_outcome(job, method.fit([training_part(footage, count, job.dataset.boxes_only)]))


def base_for(job: Job, method: Pretrained) -> Pretrained:
    """That method, evolved on the dataset's `pretraining` scenes. A process does so once for all its jobs."""
    scenes = job.dataset.pretraining
    if scenes is None:
        raise InputError("name the other scenes to evolve on under `pretraining`")
    if (own := getattr(job.dataset, "path", None)) and own in scenes.folders():
        raise InputError(f"pretraining: has the scene that is scored; add {own.name} to its `without`")
    key = json.dumps([scenes.settings(), method.settings()])
    if key not in _evolved:
        _evolved[key] = method.fit(scenes.load())
    return _evolved[key]


def scored_outcome(job: Job, model: ForegroundDetector) -> Outcome:
    footage, count = job.data, job.dataset.labelled_frames
    _, scored = split_of(footage, count)
    # The first frame loads the kernels, which is no part of the frame rate.
    next(model.predict(footage.clip))
    with one_thread():
        test = tally(model, footage, scored)
    frames = len(View(footage.clip, last=scored[-1]).numbers())
    headline = {"f_measure": test.pixels.f_measure, "fps": float(ratio(frames, test.seconds))}
    scores = {"test": headline | test.scores() | objects_flagged(model, footage, scored)}
    for light, gain in LIGHTS.items() if job.dataset.relit else ():
        scores[light] = tally(model, replace(footage, clip=View(footage.clip, gain=gain)), scored).scores()
    for name, other in job.transfer.items():
        scores[f"on-{name}"] = tally(model, other, split_of(other, count)[1]).scores()
    return Outcome(scores, model, error_sheet(model, footage, scored) if job.illustrate else {})
