"""A training clip in memory, and running the planes through it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gpvision.data.pictures import resized
from gpvision.errors import InputError
from gpvision.harness.progress import track
from gpvision.plugins.motion.cues import USUAL
from gpvision.plugins.motion.learning.first_background import first_background
from gpvision.vision.footage import Footage, evenly
from gpvision.vision.outages import PictureCheck
from gpvision.vision.pixels.labelled import LabelledFrame, Truth, widened
from gpvision.vision.planes.deciding import Decider
from gpvision.vision.planes.graph import Graph
from gpvision.vision.planes.resampling import at_size
from gpvision.vision.planes.runtime import Runtime, States
from gpvision.vision.views import LEAD, leading_up_to

# The labelled frames that the first background is made of, and others from all through the clip.
BACKGROUND_FRAMES, SPREAD_FRAMES = 25, 15
# Of the pixels that objects ever cover, the share that they must also leave free in some labelled frame.
ENOUGH_MOVEMENT = 0.2


class TrainingClip:
    """Some labelled frames of a clip and those that lead up to each, about `most` in all, at the working size."""

    def __init__(
        self, footage: Footage, numbers: list[int], shape: tuple[int, int], most: int, check: PictureCheck
    ) -> None:
        clip, labels, self.shape, self.fps = footage.clip, footage.labels, shape, footage.clip.fps
        leads = (leading_up_to(clip, numbers, lead) for lead in range(3 * LEAD, 0, -5))
        wanted = next((each for each in leads if len(each) <= most), leading_up_to(clip, numbers, 2))
        spread = evenly(clip.numbers(), SPREAD_FRAMES)
        frames = {
            each.number: at_size(each.pixels, shape)
            for each in track(clip.read(wanted.union(spread)), "reading", len(wanted))
            # A detector never meets the others. Where the user has labelled one, or chosen a clip, it is kept.
            if each.number in numbers or not check.fault(each.pixels)
        }
        self.frames = {number: frame for number, frame in frames.items() if number in wanted}
        self._unlabelled = [frames[number] for number in spread if number in frames and number not in numbers]
        self.truths = {}
        for number in filter(self.frames.__contains__, numbers):
            mask = labels.mask(number) if labels else np.zeros(shape, np.uint8)
            boxes = labels.boxes(number) if labels and not labels.outlined else None
            self.truths[number] = Truth.of(mask, shape, boxes)
        if not self.truths:
            raise InputError(f"{clip.name}: none of its labelled frames can be read")
        # A frame in which only a stroke or a false alarm is marked teaches the teams, but is no view of the scene.
        fullest = max(truth.known.mean() for truth in self.truths.values())
        self._whole = {n: truth for n, truth in self.truths.items() if truth.known.mean() >= fullest / 2}

    def longest_stay(self) -> int:
        """The most frames for which a patch of pixels is labelled as moving in every labelled frame."""
        since, longest = np.full(self.shape, np.inf), 0
        for number, truth in self._whole.items():
            since = np.where(widened(1 - truth.objects, 5) < 0.5, np.minimum(since, number), np.inf)
            longest = max(longest, number - min(since.min(), number))
        return int(longest)

    def background(self, graph: Graph) -> States:
        labelled = [
            (self.frames[n], self.truths[n].objects) for n in evenly(list(self._whole), BACKGROUND_FRAMES)
        ]
        return first_background(graph, labelled, self._unlabelled)

    def telling_frames(self, start: States) -> float:
        """The labelled frames, each counted by the share of its objects that `start` does not hide.

        If the objects stand in one place in all of them, they count little, as they show nothing of motion.
        """
        hidden = start.get("hidden", np.zeros(1))
        areas = [(_unless(hidden, each).objects.sum(), each.objects.sum()) for each in self._whole.values()]
        count = sum(float(shown / whole) if whole else 1 for shown, whole in areas)
        covered = np.array([each.objects > 0.5 for each in self._whole.values()])
        if len(covered) < 2 or not covered.any():
            return count
        moved = 1 - covered.all(axis=0).sum() / covered.any(axis=0).sum()
        return count * min(1, moved / ENOUGH_MOVEMENT)

    def replay(
        self, graph: Graph, start: States, settings: Mapping[str, float], teams: Mapping[str, Decider]
    ) -> tuple[list[LabelledFrame], States]:
        """The labelled examples, and what was learnt to be usual.

        Backgrounds learn only where nothing was found. Without teams, the nearest labels say where that is.
        """
        runtime = Runtime(graph, [*graph.states, "likeness"], self.shape, settings=settings, teams=teams)
        runtime.set_states(start)
        labelled, examples, likenesses = np.array(list(self.truths)), [], []
        grid = runtime["busy"].shape
        covered = [resized(widened(truth.objects, 9), grid) > 0 for truth in self.truths.values()]
        for number, frame in track(self.frames.items(), "replaying", len(self.frames)):
            if not teams:
                following = int(labelled.searchsorted(number))
                runtime.set_states({"busy": np.any(covered[max(following - 1, 0) : following + 1], axis=0)})
            if number in self.truths:
                states = runtime.states()
                examples.append(LabelledFrame(frame, states, _unless(states["hidden"], self.truths[number])))
            runtime.feed(frame)
            likenesses.append(runtime["likeness"].item())
        habits = {name: plane for name, plane in runtime.states().items() if name in USUAL}
        familiar = max(0.25, 0.75 * float(np.quantile(likenesses, 0.1)))
        return examples, habits | {"familiar": np.full(1, familiar)}


def _unless(hidden: np.ndarray, truth: Truth) -> Truth:
    """Where the background itself shows the object, no cue can, so there is nothing to learn."""
    if not hidden.any():
        return truth
    shown = 1 - widened(resized(hidden, truth.known.shape), 3)
    return replace(truth, objects=truth.objects * shown, known=truth.known * shown)
