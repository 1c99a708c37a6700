"""The recommended motion detector: teams of small evolved programs decide each pixel."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from gpvision.data.blobs import Box
from gpvision.data.frames import DEFAULT_FPS
from gpvision.gp import Team, TeamSettings, evolve_team
from gpvision.gp.boosting import TeamSize
from gpvision.gp.linear import expit
from gpvision.gp.options import Depth, PopulationSize, Size
from gpvision.plugins.motion.cues import HABITS, STAGES, VERDICT, T, cue_graph
from gpvision.plugins.motion.detector import Detector, Stream
from gpvision.plugins.motion.footage import Footage, evenly
from gpvision.plugins.motion.planes.graph import Graph
from gpvision.plugins.motion.planes.resampling import mask_above_zero
from gpvision.plugins.motion.planes.runtime import Runtime, States
from gpvision.plugins.motion.rehearsal import Moment, Reel
from gpvision.plugins.motion.stages import pixels_of, plane_charge
from gpvision.settings import Count, Natural, NonNegative, Positive


class PixelStream(Stream):
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime

    def mask_of(self, frame: np.ndarray) -> np.ndarray:
        self.runtime.feed(frame)
        self._zoom = np.tile(np.divide(self.runtime.shape, frame.shape[:2])[::-1], 2)
        return mask_above_zero(self.runtime[VERDICT], *frame.shape[:2])

    def confidences(self, boxes: Sequence[Box]) -> list[float]:
        return [1.0] * len(boxes)


class Best(Detector, TeamSettings):
    adjustable = ("sensitivity", "absorb_after")

    sensitivity: Annotated[float, Field(gt=0, lt=1)] = 0.5
    absorb_after: Positive | None = None
    working_pixels: Count = 120_000
    plane_price: NonNegative = 3e-4

    primitives: tuple[str, ...] | None = ("add", "sub", "mul", "min", "max", "abs")
    fitness: str | None = "clipped_mse"
    team_size: TeamSize = 10
    population: PopulationSize = 200
    generations: Natural = 25
    max_size: Size = 15
    initial_depth: tuple[Depth, Depth] = (0, 3)
    parsimony: NonNegative = 1e-4
    round_cases: Count | None = 4096
    stop_at: float | None = None

    def fit(self, footage: Sequence[Footage]) -> Self:
        rng = np.random.default_rng(self.random_state)
        height, width = footage[0].clip.shape
        factor = math.ceil(math.sqrt(height * width / self.working_pixels))
        self.shape = max(1, round(height / factor)), max(1, round(width / factor))
        self.graph, self.fps = cue_graph(), footage[0].clip.fps or DEFAULT_FPS
        reels = [Reel(each, evenly(each.labelled.numbers, 60), 100, self.shape) for each in footage]
        self.patience = 4000
        self.start = reels[0].background(self.graph) | dict.fromkeys(HABITS, np.float32(0.1))
        settings = self.scalars(None)
        moments, habits = reels[0].rehearse(self.graph, self.start, settings, {})
        self.start |= habits
        draft = self._teams(moments, STAGES[:2], (3, 4), rng)
        later, habits = reels[0].rehearse(self.graph, self.start, settings, draft)
        self.start |= habits
        self.moments = later + (moments if T.get("both") else [])
        self.teams = self._teams(self.moments, STAGES, T.get("sizes", (5, 10, 10)), rng)
        return self

    def _teams(self, moments, stages, sizes, rng):
        teams: dict[str, Team] = {}
        for stage, size in zip(stages, sizes, strict=True):
            pixels = pixels_of(
                self.graph, stage, moments, self.scalars(None), teams, T.get("most", 60_000), rng
            )
            teams[stage] = evolve_team(
                pixels.cases,
                pixels.truth,
                TeamSettings.taken_from(self, team_size=size),
                classify=True,
                weights=pixels.weights,
                names=self.graph[stage].inputs[2:],
                seed=rng,
                penalty_after=plane_charge(self.graph, stage, teams, self.plane_price),
            )
        return teams

    def scalars(self, fps: float | None) -> dict[str, float]:
        patience = self.absorb_after * self.fps if self.absorb_after else self.patience
        leniency = math.log(self.sensitivity / (1 - self.sensitivity))
        return {"pace": self.fps / (fps or self.fps), "patience": patience, "leniency": leniency}

    def stream(self, fps: float | None = None) -> PixelStream:
        runtime = Runtime(self.graph, [VERDICT], self.shape, settings=self.scalars(fps), teams=self.teams)
        runtime.set_states(self.start)
        return PixelStream(runtime)
