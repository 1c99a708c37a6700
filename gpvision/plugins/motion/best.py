"""The recommended motion detector: teams of small evolved programs decide each pixel."""

import math
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from gpvision.data.frames import DEFAULT_FPS
from gpvision.errors import InputError
from gpvision.gp import Team, TeamSettings
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.gp.ensemble.linear import expit
from gpvision.harness.models import load_model
from gpvision.jit import stopwatch
from gpvision.plugins.motion.calibration import labelled_sides
from gpvision.plugins.motion.classes import BlobClassifier, Sighting
from gpvision.plugins.motion.cues import USUAL, cue_graph
from gpvision.plugins.motion.detector import ForegroundDetector, MaskStream
from gpvision.plugins.motion.learning.augmentation import augment
from gpvision.plugins.motion.learning.outlining import outlined
from gpvision.plugins.motion.learning.training_clip import TrainingClip
from gpvision.settings import NonNegative, Positive
from gpvision.vision.blobs import Blob, means_above_zero
from gpvision.vision.footage import Footage, evenly
from gpvision.vision.pixels.labelled import LabelledFrame, Truth
from gpvision.vision.pixels.learner import OWN_SIZE, Effort, PixelLearner, PixelTeams
from gpvision.vision.pixels.sampling import PixelSample
from gpvision.vision.planes.deciding import Decider
from gpvision.vision.planes.export.pipeline import Pipeline
from gpvision.vision.planes.graph import VERDICT, Graph
from gpvision.vision.planes.resampling import mask_above_zero
from gpvision.vision.planes.runtime import Runtime, States

SHIPPED = Path(__file__).with_name("general") / "pretrained.gpv"
MOST_WORKING_PIXELS = 4_000_000
# The usual working size, and the most to which it grows so that objects are `LEAST_SIDE` pixels across.
WORKING_PIXELS, LEAST_SIDE = (120_000, 1_000_000), 4
# A detector for any camera shrinks frames by the whole factor that brings them nearest to this.
ANY_CAMERA_PIXELS = 60_000
# Training memory is bounded by these, however long the clips are.
MOST_EXAMPLES, CLIP_BYTES = 100, 350 * 2**20
# The fewest varied copies of the labelled frames, and how much they count beside those frames.
LEAST_COPIES, COPIES_WEIGHT = 24, 0.5
# By the number of labelled frames: how far a team is drawn back to the one that it began as, and the share of
# `team_size` that is added to that. Few frames would teach many trees their own accidents.
LABELLED, BASE_SHARE, NEW_TREES = (0, 1, 3, 16), (1, 0.55, 0.4, 0), (0.1, 0.2, 1 / 3, 2 / 3)
# A stopped object is kept for this many times the longest labelled stay, and for no less than these seconds.
PATIENCE_FACTOR, LEAST_PATIENCE = 4, 30.0
# F is highest where pixels are flagged at odds a little below even.
LENIENCY = 0.3
# The draft only has to keep objects out of the backgrounds.
DRAFT = {"scout": Effort(0.15, nodes=0), "coarse": Effort(0.2, nodes=0)}
FINAL = {"scout": Effort(0.4), "coarse": Effort(1.0, nodes=3), "fine": Effort(0.8)}
# The planes that say how like a frame the background is, in its pattern and in its light.
MATCHING = ("likeness", "gain")


def best_start(graph: Graph, shape: tuple[int, int], starts: Sequence[States], frame: np.ndarray) -> States:
    """The one of `starts` whose background is most like the frame. The exports choose in the same way."""
    if len(starts) == 1:
        return starts[0]
    probe = Runtime(graph, MATCHING, shape, memory=False)

    def fit(start: States) -> float:
        probe.feed(frame, start)
        likeness, gain = (probe[name].item() for name in MATCHING)
        # Day and dusk may show the same pattern, and then the light decides.
        return likeness - 0.1 * abs(math.log(gain))

    return max(starts, key=fit)


class PixelStream(MaskStream):
    """Begins with the one of `starts` that best fits the first usable frame."""

    def __init__(self, model: "PixelDetector", fps: float | None) -> None:
        super().__init__(model.calibration)
        self._model, self._fps, self._starts = copy(model), fps, model.starts_
        self._shape = model.shape

    def working_shape(self, shape: tuple[int, int]) -> tuple[int, int]:
        own = self._shape = self._model.working_shape(shape) if self._shape == OWN_SIZE else self._shape
        return own if own[0] <= shape[0] and own[1] <= shape[1] else shape

    def mask_of(self, frame: np.ndarray) -> np.ndarray:
        if self._starts:
            self.working_shape((frame.shape[0], frame.shape[1]))
            self.runtime = self._model.runtime([VERDICT], self._shape, self._fps)
            self.runtime.set_states(best_start(self.runtime.graph, self.runtime.shape, self._starts, frame))
            self._starts = []
        self.runtime.feed(frame)
        self._frame, self._mask = frame, mask_above_zero(self.runtime[VERDICT], *frame.shape[:2])
        return self._mask

    def classes_of(self, blobs: Sequence[Blob]) -> list[str] | None:
        classifier = self._model.classifier
        return classifier(self._frame, self._mask, blobs) if classifier else None

    def confidences(self, blobs: Sequence[Blob]) -> list[float]:
        # The mean log-odds. The highest are as high in a few leaves as in a car.
        boxes = np.array([blob.box for blob in blobs]).reshape(-1, 4)
        return expit(means_above_zero(self.runtime[VERDICT], boxes, *self._mask.shape)).tolist()


class PixelDetector(ForegroundDetector, PixelLearner):
    """Decides each pixel in three stages, from the planes in `cues`. A subclass says how a stage learns."""

    adjustable = ("sensitivity", "absorb_after")
    learnt = ("starts", "stay", "fps")
    # A false alarm away from any object starts an event.
    stray_weight = 2.5

    sensitivity: Annotated[float, Field(ge=0.05, le=0.95)] = 0.5
    """From 0.05 to 0.95. Above 0.5 finds more, with more false alarms."""
    absorb_after: Positive | None = None
    """Seconds after which a stopped object becomes background. By default, four times the longest stay in the
    labels, and at least 30."""
    working_pixels: Annotated[int, Field(ge=256, le=MOST_WORKING_PIXELS)] | None = None
    """Frames are shrunk by a whole factor to at most this many pixels. By default 120,000, or up to a million if
    the labelled objects would be under 4 pixels across."""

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
        first, factor = footage[0].clip, self._shrinking(footage)
        shape = max(1, round(first.shape[0] / factor)), max(1, round(first.shape[1] / factor))
        self.begin(shape=shape)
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
            varied = (augment(example, met[rng.integers(len(met))], rng) for example in met * copies)
            examples += [replace(example, weight=COPIES_WEIGHT / copies) for example in varied]
        return examples

    def _sightings(self, footage: Sequence[Footage], clips: Sequence[TrainingClip]) -> Iterator[Sighting]:
        for each, clip in zip(footage, clips, strict=True):
            by_class, stream = each.by_class(self.classes), self.stream(clip.fps)
            for number, frame in clip.frames.items() if by_class else ():
                mask = stream.mask_of(frame)
                for name, labels in by_class.items():
                    if number in clip.truths and number in labels.numbers:
                        yield Sighting(
                            frame, mask, name, Truth.of(labels.mask(number), self.shape).objects > 0.5
                        )

    def state(self) -> dict[str, Any]:
        classifier = {"classifier": vars(self.classifier)} if self.classifier else {}
        return super().state() | {"leniency": self.leniency} | classifier

    def restore(self, state: dict[str, Any]) -> Self:
        self.leniency = float(state.get("leniency", LENIENCY))
        self.classifier = BlobClassifier(**state["classifier"]) if "classifier" in state else None
        return super().restore(state)

    def _shrinking(self, footage: Sequence[Footage]) -> int:
        shape = footage[0].clip.shape
        usual, least = (
            math.ceil(math.sqrt(math.prod(shape) / (self.working_pixels or pixels)))
            for pixels in WORKING_PIXELS
        )
        across = (labelled_sides(footage) * shape[::-1]).min(axis=1) if least < usual else ()
        return int(np.clip(np.median(across) // LEAST_SIDE, least, usual)) if len(across) else usual

    def _training_clip(self, footage: Footage, clips: int) -> TrainingClip:
        labels, count = footage.labels, max(5, MOST_EXAMPLES // clips)
        numbers = evenly(labels.numbers, count) if labels else evenly(footage.clip.numbers(), count // 2)
        most_frames = CLIP_BYTES // (3 * math.prod(self.shape) * clips)
        return TrainingClip(footage, numbers, self.shape, most_frames, self.calibration.picture_check)

    def working_shape(self, shape: tuple[int, ...]) -> tuple[int, int]:
        """The height and width at which frames of that shape are looked at."""
        if self.shape != OWN_SIZE:
            return self.shape
        factor = max(
            1, int(math.sqrt(shape[0] * shape[1] / (self.working_pixels or ANY_CAMERA_PIXELS)) + 0.5)
        )
        return max(1, shape[0] // factor), max(1, shape[1] // factor)

    def scalars(self, fps: float | None = None) -> dict[str, float]:
        seconds = self.absorb_after or max(LEAST_PATIENCE, PATIENCE_FACTOR * self.stay_)
        leniency = self.leniency + math.log(self.sensitivity / (1 - self.sensitivity))
        return {"pace": self.fps_ / (fps or self.fps_), "patience": seconds * self.fps_, "leniency": leniency}

    def stream(self, fps: float | None = None) -> PixelStream:
        return PixelStream(self, fps)


class MotionDetector(PixelDetector, PixelTeams):
    """Teams of small evolved programs decide each pixel, from a few labelled frames.

    Parameters
    ----------
    random_state : int
        The seed.
    sensitivity : float
        From 0.05 to 0.95. Above 0.5 finds more, with more false alarms.
    absorb_after : float, optional
        Seconds after which a stopped object becomes background.
    working_pixels : int, optional
        Frames are shrunk by a whole factor to at most this many pixels.
    team_size : int
        Trees in the main team.
    plane_price : float
        More gives a faster detector, and less a more accurate one.
    from_scratch : bool
        Whether to start without the trees of the pretrained detector.
    planes : Graph, optional
        `cue_graph()` with cues of your own.
    **settings
        Those of `gpvision.gp.TeamSettings`, such as `population`, `generations` and `max_nodes`.
    """

    team_size: TeamSize = 18
    """Trees in the main team. The scout has two fifths as many, and the last team four fifths. On top of
    the pretrained trees, a fifth to two thirds as many are added, by the number of labelled frames."""

    plane_price: NonNegative = 1.5e-3
    ridge: NonNegative = 50.0
    from_scratch: bool = False
    """Whether to start without the trees of the pretrained detector, as is also done under `max_nodes`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._base: MotionDetector | None = None

    def building_on(self, base: "MotionDetector") -> Self:
        """Make `fit` start from that detector's trees, in the place of the pretrained one's."""
        self._base = base
        return self

    @property
    def has_base(self) -> bool:
        return not (self.from_scratch or self.max_nodes)

    @property
    def evolved_teams(self) -> dict[str, Team]:
        return {name: team for name, team in self.teams.items() if isinstance(team, Team)}

    def first_teams(self) -> dict[str, Team]:
        if not self.has_base:
            return {}
        base = self._base or _shipped()
        own = self.graph.planes
        fits = set(self.primitives or ()) >= set(base.primitives or ()) and all(
            name in own and (own[name] == plane or set(own[name].inputs) > set(plane.inputs))
            for name, plane in base.graph.planes.items()
        )
        return base.evolved_teams if fits else {}

    def start_of(self, stage: str) -> Team | None:
        return self.first_teams().get(stage)

    def stage_settings(self, efforts: list[Effort], seconds: float) -> TeamSettings:
        settings = super().stage_settings(efforts, seconds)
        if self.first_teams():
            settings.team_size = math.ceil(
                settings.team_size * np.interp(self._labelled, LABELLED, NEW_TREES)
            )
        return settings

    def learn(
        self, stage: str, pixels: PixelSample, efforts: list[Effort], seconds: float, rng: np.random.Generator
    ) -> Team:
        team, start = super().learn(stage, pixels, efforts, seconds, rng), self.start_of(stage)
        share = float(np.interp(self._labelled, LABELLED, BASE_SHARE)) if start else 0
        return team.blended(start, share) if start and share else team

    @staticmethod
    def pretrained(**settings: Any) -> "MotionDetector":
        """The detector that comes with gpvision. It needs no labels, and starts on any camera.

        Parameters
        ----------
        **settings
            `sensitivity`, `absorb_after` or `working_pixels`.
        """
        return MotionDetector.parse(settings).restore(_shipped().state())

    def pipeline(self) -> Pipeline:
        return Pipeline(
            self.graph,
            VERDICT,
            self.shape,
            self.scalars(),
            self.starts_,
            self.teams,
            matching=MATCHING,
            per_second={"pace": float(self.fps_)},
            picture_check=self.calibration.picture_check,
            levels=self.calibration.levels,
        )

    def verify(self) -> None:
        height, width = self.shape
        if (min(height, width) < 1 and self.shape != OWN_SIZE) or height * width > 2 * MOST_WORKING_PIXELS:
            raise InputError(f"its working size of {width}×{height} is impossible")
        super().verify()
        if not self.starts_:
            raise ValueError("it has no background")
        for start in self.starts_:
            for name, values in start.items():
                np.broadcast_to(values, self.graph[name].shape(self.shape))


@cache
def _shipped() -> MotionDetector:
    return load_model(SHIPPED)


Best = MotionDetector
