"""Training a detector that decides each pixel, whatever its stages are made of."""

import math
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field

from gpvision.data.frames import DEFAULT_FPS
from gpvision.errors import InputError
from gpvision.jit import stopwatch
from gpvision.plugins.motion.calibration import labelled_sides
from gpvision.plugins.motion.classes import BlobClassifier, Sighting
from gpvision.plugins.motion.cues import USUAL, cue_graph
from gpvision.plugins.motion.detector import ForegroundDetector
from gpvision.plugins.motion.learning.augmentation import also_elsewhere, augment
from gpvision.plugins.motion.learning.outlining import outlined
from gpvision.plugins.motion.learning.training_clip import TrainingClip
from gpvision.plugins.motion.pixel_stream import PixelStream
from gpvision.settings import Positive
from gpvision.vision.footage import Footage, evenly
from gpvision.vision.pixels.labelled import LabelledFrame, Truth
from gpvision.vision.pixels.learner import OWN_SIZE, Effort, PixelLearner
from gpvision.vision.planes.deciding import Decider
from gpvision.vision.planes.graph import VERDICT, Graph
from gpvision.vision.planes.runtime import States

MOST_WORKING_PIXELS = 4_000_000
# The usual working size, and the most to which it grows so that objects are `LEAST_SIDE` pixels across.
WORKING_PIXELS, LEAST_SIDE = (120_000, 1_000_000), 4
# A detector for any camera shrinks frames by the whole factor that brings them nearest to this.
ANY_CAMERA_PIXELS = 60_000
# Training memory is bounded by these, however long the clips are.
MOST_EXAMPLES, CLIP_BYTES = 100, 350 * 2**20
# The fewest varied copies of the labelled frames, and how much they count beside those frames.
LEAST_COPIES, COPIES_WEIGHT = 24, 0.5
# How many of a labelled frame's copies, on average, show its objects in a second place too.
COPIES_ELSEWHERE = 0.5
# A stopped object is kept for this many times the longest stay, and by any model for no less than these seconds.
PATIENCE_FACTOR, LEAST_PATIENCE = 4, 30.0
# A stream that is given only some of a clip's frames learns from each as if it had at least this many a second.
LEAST_FPS = 12.5
# F is highest where pixels are flagged at odds a little below even.
LENIENCY = 0.3
# The draft only has to keep objects out of the backgrounds.
DRAFT = {"scout": Effort(0.15, nodes=0), "coarse": Effort(0.2, nodes=0)}
FINAL = {"scout": Effort(0.4), "coarse": Effort(1.0, nodes=3), "fine": Effort(0.8)}


class PixelDetector(ForegroundDetector, PixelLearner):
    """Decides each pixel in three stages, from the planes in `cues`. A subclass says how a stage learns."""

    adjustable = ("sensitivity", "absorb_after")
    learnt: ClassVar[tuple[str, ...]] = ("starts", "stay", "fps")
    # A false alarm away from any object starts an event.
    stray_weight = 2.5

    sensitivity: Annotated[float, Field(ge=0.05, le=0.95)] = 0.5
    """From 0.05 to 0.95. Above 0.5 finds more, with more false alarms."""
    absorb_after: Positive | None = None
    """Seconds after which a stopped object becomes background. By default, four times the longest stay in the
    labels, and at least 30."""
    working_pixels: Annotated[int, Field(ge=256, le=MOST_WORKING_PIXELS)] | None = None
    """Frames are shrunk by a whole factor to at most this many pixels. By default 120,000, or up to a million if
    the labelled objects would be under 4 pixels across. The pretrained one comes nearest, by default to
    60,000."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.leniency = LENIENCY
        self.classifier: BlobClassifier | None = None

    def default_planes(self) -> Graph:
        return cue_graph()

    def fit_footage(self, footage: Sequence[Footage]) -> Self:
        """The backgrounds depend on what is found, so without teams to build on, a draft is learnt first."""
        self.parse(self.settings())
        rng = np.random.default_rng(self.random_state)
        with stopwatch() as elapsed:
            footage = self.calibrate(footage)
            clips = self._begin_with(footage)
            self.teams = dict(self.first_teams())
            if not self.teams:
                self.learn_stages(self._replayed(clips, rng), DRAFT, elapsed, rng, later=FINAL.values())
            final = {name: FINAL.get(name, Effort()) for name in self.graph.names_of("decide")}
            count = sum(len(clip.truths) for clip in clips)
            # A frame teaches only as far as its objects stand before a known background.
            self._labelled = sum(map(TrainingClip.telling_frames, clips, self.starts_))
            self.learn_stages(self._replayed(clips, rng, max(1, LEAST_COPIES // count)), final, elapsed, rng)
        # A stage that met no pixels keeps the team that it began with.
        self.teams = {**self.first_teams(), **self.teams}
        self.classifier = BlobClassifier.learn(self._sightings(footage, clips))
        self.limit_noise(footage)
        return self

    def first_teams(self) -> Mapping[str, Decider]:
        """Those of the detector that training builds on, if any."""
        return {}

    def _begin_with(self, footage: Sequence[Footage]) -> list[TrainingClip]:
        """Choose the working size, read the clips at that size, and learn what needs no team."""
        first = footage[0].clip
        self.begin(shape=self.training_shape(footage))
        self.fps_, self.leniency = first.fps or DEFAULT_FPS, LENIENCY
        clips = [self._training_clip(each, len(footage)) for each in footage]
        if not any(truth.objects.any() for clip in clips for truth in clip.truths.values()):
            raise InputError(
                f"{first.name}: the labels have only one class, as no labelled frame shows an object"
            )
        self.stay_ = max(clip.longest_stay() / (clip.fps or self.fps_) for clip in clips)
        habits = dict.fromkeys(USUAL, np.full(1, 0.1))
        self.starts_: list[States] = [clip.background(self.graph) | habits for clip in clips]
        return clips

    def _replayed(
        self, clips: list[TrainingClip], rng: np.random.Generator, copies: int = 0
    ) -> list[LabelledFrame]:
        """The labelled frames as the teams so far meet them. `starts_` learn what is usual on the way."""
        examples = []
        for clip, start in zip(clips, self.starts_, strict=True):
            settings = self.scalars(clip.fps)
            met, habits = clip.replay(self.graph, start, settings, self.teams)
            start.update(habits)
            met = outlined(met, self.graph, settings)
            examples += met
            for each in met * copies:
                shown = also_elsewhere(each, rng) if rng.random() < COPIES_ELSEWHERE / copies else each
                varied = augment(shown, met[rng.integers(len(met))], rng)
                examples.append(replace(varied, weight=COPIES_WEIGHT / copies))
        return examples

    def _sightings(self, footage: Sequence[Footage], clips: Sequence[TrainingClip]) -> Iterator[Sighting]:
        for each, clip in zip(footage, clips, strict=True):
            by_class, stream = each.by_class(self.classes), self.stream(clip.fps)
            for number, frame in clip.frames.items() if by_class else ():
                mask = stream.mask_of(frame)
                for name, labels in by_class.items():
                    if number in clip.truths and number in labels.numbers:
                        truth = Truth.of(labels.mask(number), self.shape)
                        yield Sighting(frame, mask, name, truth.objects > 0.5)

    def state(self) -> dict[str, Any]:
        classifier = {"classifier": vars(self.classifier)} if self.classifier else {}
        return super().state() | {"leniency": self.leniency} | classifier

    def restore(self, state: dict[str, Any]) -> Self:
        self.leniency = float(state.get("leniency", LENIENCY))
        self.classifier = BlobClassifier(**state["classifier"]) if "classifier" in state else None
        return super().restore(state)

    def training_shape(self, footage: Sequence[Footage]) -> tuple[int, int]:
        """The working size that it takes on when it learns from that footage."""
        shape = footage[0].clip.shape
        usual, least = (
            math.ceil(math.sqrt(math.prod(shape) / (self.working_pixels or pixels)))
            for pixels in WORKING_PIXELS
        )
        across = (labelled_sides(footage) * shape[::-1]).min(axis=1) if least < usual else ()
        factor = int(np.clip(np.median(across) // LEAST_SIDE, least, usual)) if len(across) else usual
        return max(1, round(shape[0] / factor)), max(1, round(shape[1] / factor))

    def _training_clip(self, footage: Footage, clips: int) -> TrainingClip:
        labels, count = footage.labels, max(5, MOST_EXAMPLES // clips)
        numbers = evenly(labels.numbers, count) if labels else evenly(footage.clip.numbers(), count // 2)
        most_frames = CLIP_BYTES // (3 * math.prod(self.shape) * clips)
        return TrainingClip(footage, numbers, self.shape, most_frames, self.calibration.picture_check)

    def working_shape(self, shape: tuple[int, ...]) -> tuple[int, int]:
        """The height and width at which frames of that shape are looked at."""
        if self.shape != OWN_SIZE:
            return self.shape
        excess = shape[0] * shape[1] / (self.working_pixels or ANY_CAMERA_PIXELS)
        factor = max(1, int(math.sqrt(excess) + 0.5))
        return max(1, shape[0] // factor), max(1, shape[1] // factor)

    def scalars(self, fps: float | None = None) -> dict[str, float]:
        seconds = self.absorb_after or max(LEAST_PATIENCE, PATIENCE_FACTOR * self.stay_)
        leniency = self.leniency + math.log(self.sensitivity / (1 - self.sensitivity))
        return {"pace": self.fps_ / (fps or self.fps_), "patience": seconds * self.fps_, "leniency": leniency}

    def stream(self, fps: float | None = None) -> PixelStream:
        """A separate object with its own `apply` and its own memory of frames, for another clip or camera.

        Parameters
        ----------
        fps : its frame rate; by default that of the training video.
        """
        # A copy, so that fitting again does not change a stream that has yet to see a frame.
        runtime_for = partial(copy(self).runtime, [VERDICT], fps=fps)
        return PixelStream(runtime_for, self.starts_, self.calibration, self.classifier)

    def sparse_stream(self, fps: float | None, step: int) -> PixelStream:
        """Backgrounds that learn much from each of a few frames are noisy, so here they learn more slowly."""
        whole = fps or self.fps_
        assumed, slowed = max(whole / step, min(whole, LEAST_FPS)), copy(self)
        slowed.absorb_after = self.scalars()["patience"] / self.fps_ * whole / step / assumed
        return slowed.stream(assumed) if step > 1 else self.stream(fps)
