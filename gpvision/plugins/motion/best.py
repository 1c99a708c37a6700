"""The recommended motion detector: teams of small evolved programs decide each pixel."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from gpvision.data.frames import DEFAULT_FPS
from gpvision.errors import InputError
from gpvision.gp import TeamSettings, evolve_team
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.gp.ensemble.linear import expit
from gpvision.gp.evolution.settings import Depth, PopulationSize, Size
from gpvision.harness.progress import stage as progress_stage
from gpvision.plugins.motion.calibration import Calibration, labelled_sides
from gpvision.plugins.motion.cues import HABITS, VERDICT, cue_graph
from gpvision.plugins.motion.detector import Detector, Stream
from gpvision.plugins.motion.footage import Footage, evenly
from gpvision.plugins.motion.moments import Moment
from gpvision.plugins.motion.outlining import outlined
from gpvision.plugins.motion.reel import Reel
from gpvision.plugins.motion.stages import Pixels, pixels_of, plane_charge
from gpvision.plugins.motion.variations import varied
from gpvision.settings import Count, Natural, NonNegative, Positive
from gpvision.vision.blobs import Blob
from gpvision.vision.planes.deciding import Decider, inputs_read
from gpvision.vision.planes.graph import Graph
from gpvision.vision.planes.resampling import mask_above_zero
from gpvision.vision.planes.runtime import Runtime, States

MOST_WORKING_PIXELS = 4_000_000
# The usual working size, and the most to which it grows so that objects are `LEAST_SIDE` pixels across.
WORKING_PIXELS, LEAST_SIDE = (120_000, 1_000_000), 4
# Training memory is bounded by these, however long the clips are.
MOST_MOMENTS, REEL_BYTES, STAGE_PIXELS = 100, 350 * 2**20, 60_000
# A stopped object is kept for this many times the longest labelled stay, and for no less than these seconds.
PATIENCE_FACTOR, LEAST_PATIENCE = 4, 30.0
# F is highest where pixels are flagged at odds a little below even.
LENIENCY = 0.3
# Of `team_size`, for each stage. The draft only has to keep objects out of the backgrounds.
DRAFT, FINAL = {"scout": 0.15, "coarse": 0.2}, {"scout": 0.4, "coarse": 1.0, "fine": 0.8}


def best_start(graph: Graph, shape: tuple[int, int], starts: Sequence[States], frame: np.ndarray) -> States:
    """The one of `starts` whose background is most like the frame. The exports choose in the same way."""
    if len(starts) == 1:
        return starts[0]
    probe = Runtime(graph, ["likeness", "gain"], shape, memory=False)

    def fit(start: States) -> float:
        probe.set_states(start)
        probe.feed(frame)
        # Day and dusk may show the same pattern, and then the light decides.
        return probe["likeness"].item() - 0.1 * abs(math.log(probe["gain"].item()))

    return max(starts, key=fit)


class PixelStream(Stream):
    """Begins with the one of `starts` that best fits the first usable frame."""

    def __init__(self, runtime: Runtime, starts: Sequence[States], calibration: Calibration) -> None:
        super().__init__(calibration)
        self.runtime, self._starts = runtime, starts

    def mask_of(self, frame: np.ndarray) -> np.ndarray:
        if self._starts:
            self.runtime.set_states(best_start(self.runtime.graph, self.runtime.shape, self._starts, frame))
            self._starts = ()
        self.runtime.feed(frame)
        self._frame_shape = frame.shape[:2]
        return mask_above_zero(self.runtime[VERDICT], *self._frame_shape)

    def confidences(self, blobs: Sequence[Blob]) -> list[float]:
        verdict = self.runtime[VERDICT]

        def covering(start: int, length: int, axis: int) -> slice:
            zoom = verdict.shape[axis] / self._frame_shape[axis]
            return slice(int(start * zoom), math.ceil((start + length) * zoom))

        # The mean log-odds. The highest are as high in a few leaves as in a car.
        boxes = (verdict[covering(blob.y, blob.height, 0), covering(blob.x, blob.width, 1)] for blob in blobs)
        return expit(np.array([odds[odds > 0].mean() for odds in boxes], float)).tolist()


class PixelDetector(Detector):
    """Decides each pixel in three stages, from the planes in `cues`. A subclass says how a stage learns."""

    adjustable = ("sensitivity", "absorb_after")

    sensitivity: Annotated[float, Field(ge=0.05, le=0.95)] = 0.5
    """From 0.05 to 0.95. Above 0.5 finds more, with more false alarms."""
    absorb_after: Positive | None = None
    """Seconds after which a stopped object becomes background. By default, four times the longest stay in the
    labels, and at least 30."""
    working_pixels: Annotated[int, Field(ge=256, le=MOST_WORKING_PIXELS)] | None = None
    """Frames are shrunk by a whole factor to at most this many pixels. By default 120,000, or up to a million if
    the labelled objects would be under 4 pixels across."""

    @abstractmethod
    def learn(self, stage: str, pixels: Pixels, effort: float, rng: np.random.Generator) -> Decider:
        """A stage's team. `self.teams` has those of the stages before it."""

    def fit(self, footage: Sequence[Footage]) -> Self:
        """The backgrounds depend on what is found and the teams on the backgrounds, so this goes round twice."""
        self.parse(self.settings())
        footage = self.calibrate(footage)
        rng, first = np.random.default_rng(self.random_state), footage[0].clip
        factor = self._shrinking(footage)
        self.shape = max(1, round(first.shape[0] / factor)), max(1, round(first.shape[1] / factor))
        self.graph, self.fps = cue_graph(), first.fps or DEFAULT_FPS
        reels = [self._reel(each, len(footage)) for each in footage]
        if not any(truth.moving.any() for reel in reels for truth in reel.truths.values()):
            raise InputError(
                f"{first.name}: the labels have only one class, as no labelled frame shows an object"
            )
        rates = [each.clip.fps or self.fps for each in footage]
        self.stay = max(reel.longest_stay() / fps for reel, fps in zip(reels, rates, strict=True))
        starts = [
            reel.background(self.graph) | dict.fromkeys(HABITS.values(), np.full(1, 0.1)) for reel in reels
        ]
        self.teams: dict[str, Decider] = {}
        for efforts in (DRAFT, FINAL):
            moments = []
            for reel, start, each in zip(reels, starts, footage, strict=True):
                settings = self.scalars(each.clip.fps)
                met, habits = reel.rehearse(self.graph, start, settings, self.teams)
                start.update(habits)
                met = outlined(met, self.graph, settings)
                moments += met
                if efforts is FINAL:
                    moments += [varied(moment, met[rng.integers(len(met))], rng) for moment in met]
            self._learn_stages(moments, efforts, rng)
        self.starts: list[States] = starts
        self.limit_noise(footage)
        return self

    def _shrinking(self, footage: Sequence[Footage]) -> int:
        shape = footage[0].clip.shape
        usual, least = (
            math.ceil(math.sqrt(math.prod(shape) / (self.working_pixels or pixels)))
            for pixels in WORKING_PIXELS
        )
        across = (labelled_sides(footage) * shape[::-1]).min(axis=1) if least < usual else ()
        return int(np.clip(np.median(across) // LEAST_SIDE, least, usual)) if len(across) else usual

    def _reel(self, footage: Footage, clips: int) -> Reel:
        count = max(5, MOST_MOMENTS // clips)
        numbers = (
            evenly(footage.labels.numbers, count)
            if footage.labels
            else evenly(footage.clip.numbers(), count // 2)
        )
        most_frames = REEL_BYTES // (3 * math.prod(self.shape) * clips)
        return Reel(footage, numbers, self.shape, most_frames, self.calibration.picture_check)

    def _learn_stages(
        self, moments: list[Moment], efforts: dict[str, float], rng: np.random.Generator
    ) -> None:
        self.teams = {}
        for stage, effort in efforts.items():
            where, _, *inputs = self.graph[stage].inputs
            runtime = Runtime(
                self.graph,
                [where, *inputs],
                self.shape,
                settings=self.scalars(),
                teams=self.teams,
                memory=False,
            )
            pixels = pixels_of(runtime, stage, moments, round(STAGE_PIXELS * min(1, 0.3 + effort)), rng)
            if len(pixels.truth):
                self.teams[stage] = self.learn(stage, pixels, effort, rng)

    def scalars(self, fps: float | None = None) -> dict[str, float]:
        """The values of the graph's settings, for a clip of that frame rate."""
        seconds = self.absorb_after or max(LEAST_PATIENCE, PATIENCE_FACTOR * self.stay)
        leniency = LENIENCY + math.log(self.sensitivity / (1 - self.sensitivity))
        return {"pace": self.fps / (fps or self.fps), "patience": seconds * self.fps, "leniency": leniency}

    def stream(self, fps: float | None = None) -> PixelStream:
        runtime = Runtime(self.graph, [VERDICT], self.shape, settings=self.scalars(fps), teams=self.teams)
        return PixelStream(runtime, self.starts, self.calibration)


class Best(PixelDetector, TeamSettings):
    """Teams of small evolved programs decide each pixel, from a few labelled frames."""

    plane_price: NonNegative = 8e-4
    """What a tree pays for one more plane. More gives a faster detector, and less a more accurate one."""

    primitives: tuple[str, ...] | None = ("add", "sub", "mul", "min", "max", "abs")
    fitness: str | None = "clipped_mse"
    team_size: TeamSize = 18
    """Trees in the main team. The scout has two fifths as many, and the last team four fifths."""
    population: PopulationSize = 200
    generations: Natural = 55
    max_size: Size = 21
    initial_depth: tuple[Depth, Depth] = (0, 3)
    parsimony: NonNegative = 1e-4
    round_cases: Count | None = 4096
    stop_at: float | None = None

    def learn(self, stage: str, pixels: Pixels, effort: float, rng: np.random.Generator) -> Decider:
        settings = TeamSettings.taken_from(self, team_size=math.ceil(effort * self.team_size))
        with progress_stage(
            f"evolving the {stage} team", settings.team_size * (self.generations + 1)
        ) as advance:
            return evolve_team(
                pixels.cases,
                pixels.truth,
                settings,
                classify=True,
                weights=pixels.weights,
                names=self.graph[stage].inputs[2:],
                seed=rng,
                callback=advance,
                penalty_after=plane_charge(self.graph, stage, self.teams, self.plane_price, pixels.at_stake),
            )

    def state(self) -> dict[str, Any]:
        learnt = {"teams": self.teams, "starts": self.starts, "stay": self.stay} | self.calibration.state()
        return learnt | {"shape": self.shape, "fps": self.fps, "graph": self.graph.as_json()}

    def restore(self, state: dict[str, Any]) -> Self:
        self.teams, self.starts, self.stay, self.fps = (
            state["teams"],
            state["starts"],
            state["stay"],
            state["fps"],
        )
        self.graph, (height, width) = Graph.from_json(state["graph"]), state["shape"]
        if min(height, width) < 1 or height * width > 2 * MOST_WORKING_PIXELS:
            raise InputError(f"its working size of {width}×{height} is impossible")
        self.shape, self.calibration = (int(height), int(width)), Calibration.from_state(state)
        self.start_afresh()
        return self

    def verify(self) -> None:
        self.graph.needed_for([VERDICT], {name: inputs_read(team) for name, team in self.teams.items()})
        self.scalars()
        if not self.starts:
            raise ValueError("it has no background")
        for start in self.starts:
            for name, values in start.items():
                np.broadcast_to(values, self.graph[name].shape(self.shape))
