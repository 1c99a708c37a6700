"""A cascade of evolved region programs, each stage trained on what the earlier ones let through."""

import logging
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field

from gpvision.arrays import require_array
from gpvision.gp import Cases, TeamSettings, evolve_team
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.gp.evolution.settings import Depth, PopulationSize, Size
from gpvision.gp.language.operations import find_primitive
from gpvision.harness.progress import track
from gpvision.learn.scanner import Judge, Scanner
from gpvision.plugins.faces.detector import Detector
from gpvision.plugins.faces.examples import Examples, Miner, Variation, plain_windows, shuffled_rows
from gpvision.plugins.faces.geometry import TIGHT
from gpvision.plugins.faces.regions import SIDE, CascadeJudge, Stage, standardised
from gpvision.settings import Count, Natural, NonNegative, Positive

log = logging.getLogger(__name__)

Stages = Annotated[int, Field(ge=1, le=10)]
Recall = Annotated[float, Field(ge=0.8, le=1)]

LARGEST_TEAM = 40


class EvolvedCascade(Detector, TeamSettings):
    """Evolved region programs on the paper's windows, with non-faces mined for each stage of a cascade."""

    scanner = Scanner(SIDE)
    framing = TIGHT
    usual_threshold = 5.0
    variation_of_faces: ClassVar = Variation(mirror=True, turn=6, shift=0.03, zoom=0.09, light=0.5)

    stages: Stages = 6
    """Teams that a window must pass in turn."""
    team_size: TeamSize = 5
    """Trees in the first stage. Each further one has twice as many, up to 40."""
    stage_recall: Recall = 0.98
    """The share of the face windows that reach a stage and pass it."""
    stage_cases: Annotated[int, Field(ge=100, le=200_000)] = 12_000
    """Faces, and at most as many non-faces, that each stage learns from."""
    mining_megapixels: Positive = 25.0
    """The most scenery that one search for non-faces scans."""
    primitives: tuple[str, ...] | None = ("add", "sub", "min", "max", "abs", "AVG")
    """Names or symbols. Of the regions, only AVG can be scanned."""
    fixed_corners: bool = True
    """Must stay true."""
    population: PopulationSize = 200
    """Trees in each generation."""
    generations: Natural = 80
    """Generations for each tree."""
    initial_depth: tuple[Depth, Depth] = (1, 3)
    """The least and the greatest depth of the first trees."""
    max_size: Size = 60
    """No operator makes a tree of more nodes. A region is five."""
    parsimony: NonNegative = 5e-4
    """The cost of a node, which keeps the scan fast."""
    round_cases: Count | None = 4000
    """Each tree evolves on a sample of about this many cases, which favours the team's errors."""

    def check(self) -> None:
        TeamSettings.check(self)
        names = {find_primitive(name).name for name in self.primitives or ("MAX",)}
        if names & {"MAX", "MIN"} or not self.fixed_corners:
            raise ValueError("scanning needs fixed_corners, and a list of primitives without MAX and MIN")

    def state(self) -> dict[str, Any]:
        return {
            "stages": [stage.team for stage in self._stages],
            "stage_thresholds": [stage.threshold for stage in self._stages],
        }

    def restore(self, state: dict[str, Any]) -> Self:
        self._stages = [Stage(*pair) for pair in zip(state["stages"], state["stage_thresholds"], strict=True)]
        return self

    def verify(self) -> None:
        require_array(np.array([stage.threshold for stage in self._stages]), None)
        if any(stage.team.language.shape != (SIDE, SIDE) for stage in self._stages):
            raise ValueError(f"its programs do not read windows of {SIDE}×{SIDE}")

    def specimens(self, examples: Examples, stage: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Windows like those that a stage learnt from, and whether each is a face."""
        random, earlier = np.random.default_rng(0), self._stages[:stage]
        non_faces = self._mine(Miner(examples.scenery, self.scanner, random), earlier, count // 2)
        return self._lesson(self._face_windows(examples, earlier, count // 2, random), non_faces)

    def _learn(self, examples: Examples, random: np.random.Generator) -> None:
        self._stages = []
        miner = Miner(examples.scenery, self.scanner, random)
        for index in track(range(self.stages), "evolving stages", self.stages):
            non_faces = self._mine(miner, self._stages, self.stage_cases)
            faces, unseen = (
                self._face_windows(examples, self._stages, self.stage_cases, random) for _ in range(2)
            )
            if not (len(non_faces) and len(faces) and len(unseen)):
                log.info("stopping at %d stages, as they leave nothing to tell apart", index)
                break
            size = max(self.team_size, min(self.team_size << index, LARGEST_TEAM))
            windows, truth = self._lesson(faces, non_faces)
            settings = TeamSettings.taken_from(self, team_size=size)
            team = evolve_team(Cases.of(windows), truth, settings, classify=True, seed=random)
            self._stages.append(Stage(team, threshold_for_recall(team(unseen), self.stage_recall)))

    def _mine(self, miner: Miner, stages: list[Stage], count: int) -> np.ndarray:
        if not stages:
            return miner.any_windows(self.framing, count)
        return miner.mine(CascadeJudge(stages), self.framing, count, self.mining_megapixels)

    def _face_windows(
        self, examples: Examples, stages: list[Stage], count: int, random: np.random.Generator
    ) -> np.ndarray:
        """Of so many varied faces, those that pass the stages."""
        faces = examples.faces_for(self.framing)
        rows = shuffled_rows(faces, count, random)
        windows = standardised(self.variation_of_faces.windows(faces, rows, SIDE, self.framing, random))
        for stage in stages:
            windows = windows[stage.team(windows)[:, 0] > stage.threshold] if len(windows) else windows
        return windows

    def _lesson(self, faces: np.ndarray, non_faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        others = standardised(plain_windows(non_faces, SIDE, self.framing))
        return np.concatenate((faces, others)), np.repeat((1, 0), (len(faces), len(others)))

    def _judge(self) -> Judge:
        return CascadeJudge(self._stages)


def threshold_for_recall(scores: np.ndarray, recall: float) -> float:
    """A threshold that at least that share of the scores exceed, even where many are equal."""
    return float(np.quantile(scores, 1 - recall, method="lower")) - 1e-3
