"""Objects and events on a long generated scene, where every object's identity is known."""

from dataclasses import replace

import numpy as np

from gpvision.data.scenes import Scene
from gpvision.errors import InputError
from gpvision.harness.contracts import Job, Outcome
from gpvision.plugins.motion.evaluation.scoring import Census, answers
from gpvision.vision.blobs import find_blobs
from gpvision.vision.events import Event, EventTracker
from gpvision.vision.footage import Footage, evenly
from gpvision.vision.views import View

TRAINING_FRAMES = 1000
# Drawing the truth costs as much as drawing a frame, so it is looked at in every so many.
CENSUS_STEP = 5


def run_events(job: Job) -> Outcome:
    """Learn from the scene's start, and score all that follows with the defaults of `gpvision apply`.

    An event is false when, in the frames of its span that are looked at, no wanted object is found within its box.
    """
    scene = job.data.clip
    if not isinstance(scene, Scene) or len(scene.numbers()) <= TRAINING_FRAMES:
        raise InputError(f"`protocol: events` needs a generated scene of more than {TRAINING_FRAMES} frames")
    early = Footage(
        View(scene, last=TRAINING_FRAMES), scene.labels.subset(range(1, TRAINING_FRAMES + 1, CENSUS_STEP))
    )
    given = scene.labels.subset(evenly(early.with_objects, job.dataset.labelled_frames))
    model = job.new_method().fit([replace(early, labels=given)])

    census, tracker, events = Census(), EventTracker(model.least_duration), list[Event]()
    # Rows of frame, x and y: the middle of what was found of a wanted object.
    finds: list[tuple[int, float, float]] = []
    for answer in answers(model, scene, scene.numbers()[TRAINING_FRAMES:]):
        blobs = find_blobs(answer.mask, least_area=model.calibration.least_area * answer.mask.size)
        events += tracker.update(answer.frame.number, answer.frame.time, blobs)
        if answer.frame.number % CENSUS_STEP == 0:
            objects = scene.objects(answer.frame.number)
            census.add(objects, answer.mask)
            found = (np.nonzero(each.mask & (answer.mask > 0)) for each in objects if each.wanted)
            finds += [(answer.frame.number, xs.mean(), ys.mean()) for ys, xs in found if len(xs)]
    events += tracker.finish()

    places = np.array(finds).reshape(-1, 3)
    spans = [((e.start_frame, e.x, e.y), (e.end_frame, e.x + e.width, e.y + e.height)) for e in events]
    false = sum(not ((places >= first) & (places <= last)).all(axis=1).any() for first, last in spans)
    return Outcome({"test": census.scores() | {"events": len(events), "false_events": false}}, model)
