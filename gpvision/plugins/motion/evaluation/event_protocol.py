"""Objects and events on a generated scene, where every object's identity is known."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gpvision.data.scenes import Scene, SceneObject
from gpvision.errors import InputError
from gpvision.harness.contracts import Job, Outcome, Scores
from gpvision.plugins.motion.detector import ForegroundDetector
from gpvision.plugins.motion.evaluation.scoring import answers
from gpvision.vision.blobs import find_blobs
from gpvision.vision.events import Event, EventTracker
from gpvision.vision.footage import Footage, evenly
from gpvision.vision.views import LEAD, View

TRAINING_FRAMES = 1000
# Drawing the truth costs as much as drawing a frame, so it is looked at in every so many.
CENSUS_STEP = 5
# An individual is flagged once this many of its sightings are, and is counted if it has twice as many.
LEAST_SIGHTINGS = 5


class Census:
    """Which objects of a generated scene are flagged: those of whose visible pixels the mask covers half."""

    def __init__(self) -> None:
        self._seen, self._flagged = Counter[tuple[str, int]](), Counter[tuple[str, int]]()

    def add(self, objects: Iterable[SceneObject], mask: np.ndarray) -> None:
        for each in objects:
            covered = mask[each.mask]
            self._seen[each.kind, each.identity] += 1
            self._flagged[each.kind, each.identity] += bool(2 * np.count_nonzero(covered) >= len(covered))

    def scores(self) -> Scores:
        """For each kind, the shares of its sightings and of its individuals that are flagged."""
        scores = {}
        for kind in sorted({kind for kind, _ in self._seen}):
            individuals = [each for each in self._seen if each[0] == kind]
            counts = np.array([(self._seen[each], self._flagged[each]) for each in individuals])
            name, lasting = kind.replace(" ", "_"), counts[counts[:, 0] >= 2 * LEAST_SIGHTINGS]
            scores[f"{name}_sightings_flagged"] = counts[:, 1].sum() / counts[:, 0].sum()
            if len(lasting):
                scores[f"{name}s"] = len(lasting)
                scores[f"{name}s_flagged"] = np.mean(lasting[:, 1] >= LEAST_SIGHTINGS)
        return scores


def objects_flagged(model: ForegroundDetector, footage: Footage, numbers: Sequence[int]) -> Scores:
    """The census of those frames, if they are of a generated street."""
    scene, census = footage.clip, Census()
    if isinstance(scene, Scene) and scene.name == "vehicles":
        for answer in answers(model, scene, numbers, LEAD):
            census.add(scene.objects(answer.frame.number), answer.mask)
    return census.scores()


def run_events(job: Job) -> Outcome:
    """Learn from the scene's start, and score all that follows with the defaults of `gpvision apply`.

    An event is false when, in the frames of its span that are looked at, no wanted object is found within its box.
    """
    scene = job.data.clip
    if not isinstance(scene, Scene) or len(scene.numbers()) <= TRAINING_FRAMES:
        raise InputError(f"`protocol: events` needs a generated scene of more than {TRAINING_FRAMES} frames")
    offered = scene.labels.subset(range(1, TRAINING_FRAMES + 1, CENSUS_STEP))
    early = Footage(View(scene, last=TRAINING_FRAMES), offered)
    given = scene.labels.subset(evenly(early.with_objects, job.dataset.labelled_frames))
    model = job.new_method().fit([replace(early, labels=given)])

    census, tracker, events = Census(), EventTracker(model.least_duration), list[Event]()
    # Rows of frame, x and y: the middle of what was found of a wanted object.
    finds: list[tuple[int, float, float]] = []
    for answer in answers(model, scene, scene.numbers()[TRAINING_FRAMES:]):
        blobs = find_blobs(answer.mask, least_area=model.speck_area(answer.mask.shape))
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
