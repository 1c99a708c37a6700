"""Tracks and counts: learn from a clip's first half, and follow the objects of its second."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from gpvision.errors import InputError
from gpvision.harness.contracts import Job, Outcome, Scores
from gpvision.plugins.motion.evaluation.scoring import LEAST_OVERLAP, overlaps
from gpvision.vision.blobs import Box
from gpvision.vision.events import SURE_SCORE, EventTracker
from gpvision.vision.footage import Footage, evenly
from gpvision.vision.tracking.lines import Crossing, Crossings, Line
from gpvision.vision.views import View

# By frame and then by identity, a box's x, y, width and height.
Tracks = Mapping[int, Mapping[int, Sequence[float]]]


def run_tracks(job: Job) -> Outcome:
    """What is scored is what tracks.csv would hold, by a detector and a tracker that run from the first frame."""
    footage, numbers = job.data, job.data.clip.numbers()
    early, scored = numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]
    truth = footage.remembered("tracks", partial(job.dataset.tracks, footage, scored))
    offered = footage.labelled.subset(set(evenly(early, 400)).intersection(footage.labelled.numbers))
    given = evenly(Footage(footage.clip, offered).with_objects, job.dataset.labelled_frames)
    model = job.new_method().fit([Footage(View(footage.clip, last=early[-1]), offered.subset(given))])

    lines = list(map(Line.parse, job.dataset.lines))
    tracker, counted = (
        EventTracker(model.least_duration, lines=lines, sure_score=SURE_SCORE),
        Counter[Crossing](),
    )
    tracks = defaultdict[int, dict[int, Box]](dict)
    for found in model.watch(footage.clip):
        tracker.follow(found, model.speck_area(found.frame.shape))
        for each in tracker.certain:
            tracks[each.moment.number][each.tracker_id] = each.blob.box
            counted.update(each.crossings if each.moment.number >= scored[0] else ())
    return Outcome({"test": track_scores(tracks, truth, counted, lines)}, model)


def track_scores(tracks: Tracks, truth: Tracks, counted: Counter[Crossing], lines: Sequence[Line]) -> Scores:
    """Over the frames of `truth`."""
    try:
        import motmetrics
    except ModuleNotFoundError:
        raise InputError("scoring tracks needs motmetrics; install gpvision's `bench` extra") from None

    matches = motmetrics.MOTAccumulator()
    for number, true in truth.items():
        found = tracks[number]
        shared = overlaps(*(np.array([*each.values()], float).reshape(-1, 4) for each in (true, found)))
        matches.update([*true], [*found], np.where(shared >= LEAST_OVERLAP, 1 - shared, np.nan), number)
    names = {"idf1": "idf1", "mota": "mota", "num_switches": "identity_switches"}
    measures = motmetrics.metrics.create().compute(matches, metrics=[*names], return_dataframe=False)
    scores = {ours: float(measures[theirs]) for theirs, ours in names.items()}
    if crossed := _counts(truth, lines):
        error = (counted - crossed).total() + (crossed - counted).total()
        scores |= {
            "count_error": error / crossed.total(),
            "counted": counted.total(),
            "crossed": crossed.total(),
        }
    return scores


def _counts(tracks: Tracks, lines: Sequence[Line]) -> Counter[Crossing]:
    watches = defaultdict[int, Crossings](partial(Crossings, lines, exact=True))
    boxes = (pair for number in sorted(tracks) for pair in tracks[number].items())
    return Counter(crossing for identity, box in boxes for crossing in watches[identity].update(box))
