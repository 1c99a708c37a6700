"""The paper's measure: accuracy on balanced sets of cutouts."""

from typing import NamedTuple

import numpy as np

from gpvision.errors import InputError
from gpvision.harness.contracts import Job, Outcome, Scores
from gpvision.metrics import Confusion
from gpvision.plugins.motion.evaluation.event_protocol import objects_flagged
from gpvision.plugins.motion.evaluation.scoring import LIGHTS, error_sheet
from gpvision.plugins.motion.paper import CutoutDetector
from gpvision.plugins.motion.windows import cutouts as cutting
from gpvision.plugins.motion.windows.cutouts import CUTOUTS_PER_CLASS, Cutouts, Places
from gpvision.vision.footage import Footage
from gpvision.vision.views import View

# Of the frames that show an object, in order.
PARTS = {"training": (0, 0.5), "evaluation": (0.5, 0.75), "test": (0.75, 1)}


class Sampling(NamedTuple):
    """The same cutouts serve every seed and method, so that their scores can be compared in pairs."""

    window: int
    history: int

    def frames(self, footage: Footage, part: str) -> list[int]:
        shown = cutting.frames_with_objects(footage, self.history)
        return shown[slice(*(round(share * len(shown)) for share in PARTS[part]))]

    def places(self, footage: Footage, part: str) -> Places:
        rng = np.random.default_rng(list(PARTS).index(part))
        places = cutting.balanced(footage, self.frames(footage, part), self.window, rng, CUTOUTS_PER_CLASS)
        cutting.require_both_classes(places.truth, f"{footage.clip.name}, {part} part", self.window)
        return places

    def cutouts(self, footage: Footage, part: str, gain: float = 1.0) -> Cutouts:
        def cut() -> Cutouts:
            places = footage.remembered((self, part), lambda: self.places(footage, part))
            return cutting.cut(View(footage.clip, gain=gain), places, *self)

        return footage.remembered((self, part, gain), cut)


def run_cutouts(job: Job) -> Outcome:
    footage, model = job.data, job.new_method()
    if not isinstance(model, CutoutDetector):
        raise InputError(f"{type(model).__name__} classifies no cutouts; use `protocol: few-labels` for it")
    sampling = Sampling(model.window or job.dataset.window, model.history)
    parts = {part: sampling.cutouts(footage, part) for part in PARTS}
    model.fit_cutouts(parts["training"], parts["evaluation"])
    scores = {part: _score(model, cutouts) for part, cutouts in parts.items()}

    # The paper's way: neighbouring cutouts fall on both sides, and the score is on the set that chose the program.
    pool = Cutouts.joined(list(parts.values()))
    order = np.random.default_rng(job.seed).permutation(len(pool.truth))
    halves = [pool.take(rows) for rows in np.array_split(order, 2)]
    pooled = job.new_method().fit_cutouts(*halves)
    scores |= {"pool-training": _score(pooled, halves[0]), "pool-evaluation": _score(pooled, halves[1])}

    for light, gain in LIGHTS.items() if job.dataset.relit else ():
        scores[light] = _score(model, sampling.cutouts(footage, "test", gain))
    for name, other in job.transfer.items():
        scores[f"on-{name}"] = _score(model, sampling.cutouts(other, "test"))
        scores[f"on-{name}"] |= objects_flagged(model, other, sampling.frames(other, "test"))
    test_frames = sampling.frames(footage, "test")
    scores["test"] |= objects_flagged(model, footage, test_frames)
    return Outcome(scores, model, error_sheet(model, footage, test_frames) if job.illustrate else {})


def _score(model: CutoutDetector, cutouts: Cutouts) -> Scores:
    counts = Confusion.of(cutouts.truth, model.classify(cutouts.values))
    return {"accuracy": counts.accuracy, "tp_rate": counts.tp_rate, "tn_rate": counts.tn_rate}
