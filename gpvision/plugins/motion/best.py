"""The recommended motion detector: teams of small evolved programs decide each pixel."""

import math
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from gpvision.errors import InputError
from gpvision.gp import Team, TeamSettings
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.harness.models import load_model
from gpvision.plugins.motion.pixel_detector import ANY_CAMERA_PIXELS, MOST_WORKING_PIXELS, PixelDetector
from gpvision.plugins.motion.pixel_stream import MATCHING
from gpvision.settings import NonNegative
from gpvision.vision.pixels.learner import OWN_SIZE, Effort, PixelTeams
from gpvision.vision.pixels.sampling import PixelSample
from gpvision.vision.planes.export.pipeline import Pipeline
from gpvision.vision.planes.graph import VERDICT, Plane

SHIPPED = Path(__file__).with_name("general") / "pretrained.gpv"
# By the number of labelled frames: how far a team is drawn back to the one that it began as, and the share of
# `team_size` that is added to that. Few frames would teach many trees their own accidents.
LABELLED, BASE_SHARE, NEW_TREES = (0, 1, 3, 16), (1, 0.55, 0.4, 0.15), (0.1, 0.2, 1 / 3, 2 / 3)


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

    @property
    def teams_to_build_on(self) -> dict[str, Team]:
        return self.evolved_teams

    def first_teams(self) -> dict[str, Team]:
        if not self.has_base:
            return {}
        base = self._base or _shipped()
        has_planes = all(
            _serves(self.graph.planes.get(name), each) for name, each in base.graph.planes.items()
        )
        has_primitives = set(self.primitives or ()) >= set(base.primitives or ())
        return base.teams_to_build_on if has_planes and has_primitives else {}

    def start_of(self, stage: str) -> Team | None:
        return self.first_teams().get(stage)

    def stage_settings(self, efforts: list[Effort], seconds: float) -> TeamSettings:
        settings = super().stage_settings(efforts, seconds)
        if self.first_teams():
            share = np.interp(self._labelled, LABELLED, NEW_TREES)
            settings.team_size = math.ceil(share * settings.team_size)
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
            None if self.shape == OWN_SIZE else self.shape,
            self.scalars(),
            self.starts_,
            self.teams,
            working_pixels=(self.working_pixels or ANY_CAMERA_PIXELS) if self.shape == OWN_SIZE else None,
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


def _serves(own: Plane | None, plane: Plane) -> bool:
    """Whether it means the same as `plane`. A decision may be offered more inputs."""
    return own is not None and replace(own, inputs=own.inputs[: len(plane.inputs)]) == plane


@cache
def _shipped() -> MotionDetector:
    return load_model(SHIPPED)


Best = MotionDetector
