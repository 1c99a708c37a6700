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
from gpvision.jit import stopwatch
from gpvision.settings import Count, Natural, NonNegative, Positive
from gpvision.vision.windows.augment import Augmentation
from gpvision.vision.windows.cutouts import WindowExamples, plain_windows, shuffled_rows
from gpvision.vision.windows.detector import WindowDetector
from gpvision.vision.windows.integral import SIDE, CascadeJudge, CascadeStage, standardised
from gpvision.vision.windows.mining import NegativeMiner
from gpvision.vision.windows.scanner import Judge, Scanner

log = logging.getLogger(__name__)

Stages = Annotated[int, Field(ge=1, le=10)]
Recall = Annotated[float, Field(ge=0.8, le=1)]

LARGEST_TEAM = 40


class EvolvedCascade(WindowDetector, TeamSettings):
    """Evolved region programs with negatives mined for each stage, which share `max_nodes` and `max_seconds`."""

    scanner = Scanner(SIDE)
    augmentation: ClassVar[Augmentation]

    stages: Stages = 6
    """Teams that a window must pass in turn."""
    team_size: TeamSize = 5
    """Trees in the first stage. Each further one has twice as many, up to 40."""
    stage_recall: Recall = 0.98
    """The share of the positive windows that reach a stage and pass it."""
    stage_cases: Annotated[int, Field(ge=100, le=200_000)] = 12_000
    """Positives, and at most as many negatives, that each stage learns from."""
    mining_megapixels: Positive = 25.0
    """The most scenery that one search for negatives scans."""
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
        if self.max_nodes and self.max_nodes < self.stages:
            raise ValueError(f"{self.stages} stages need at least as many nodes; raise max_nodes")

    def state(self) -> dict[str, Any]:
        teams, thresholds = [each.team for each in self._stages], [each.threshold for each in self._stages]
        return super().state() | {"stages": teams, "stage_thresholds": thresholds}

    def restore(self, state: dict[str, Any]) -> Self:
        pairs = zip(state["stages"], state["stage_thresholds"], strict=True)
        self._stages = [CascadeStage(*pair) for pair in pairs]
        return super().restore(state)

    def verify(self) -> None:
        require_array(np.array([stage.threshold for stage in self._stages]), None)
        if any(stage.team.language.shape != (SIDE, SIDE) for stage in self._stages):
            raise ValueError(f"its programs do not read windows of {SIDE}×{SIDE}")

    def specimens(self, examples: WindowExamples, stage: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Windows like those that a stage learnt from, and whether each is a positive."""
        rng, earlier = np.random.default_rng(0), self._stages[:stage]
        negatives = self._mine(NegativeMiner(examples.scenery, self.scanner, rng), earlier, count // 2)
        return self._training_cases(self._positive_windows(examples, earlier, count // 2, rng), negatives)

    def _learn(self, examples: WindowExamples, rng: np.random.Generator) -> None:
        self._stages = []
        miner = NegativeMiner(examples.scenery, self.scanner, rng)
        with stopwatch() as elapsed:
            for index in track(range(self.stages), "evolving stages", self.stages):
                negatives = self._mine(miner, self._stages, self.stage_cases)
                positives = self._positive_windows(examples, self._stages, self.stage_cases, rng)
                unseen = self._positive_windows(examples, self._stages, self.stage_cases, rng)
                if not (len(negatives) and len(positives) and len(unseen)):
                    log.info("stopping at %d stages, as they leave nothing to tell apart", index)
                    break
                windows, truth = self._training_cases(positives, negatives)
                settings = self._next_settings(elapsed())
                team = evolve_team(Cases.of(windows), truth, settings, classify=True, seed=rng)
                self._stages.append(CascadeStage(team, threshold_for_recall(team(unseen), self.stage_recall)))

    def _next_settings(self, seconds: float) -> TeamSettings:
        """The stages to come share the nodes that are left, and the time after `seconds`, by their trees."""
        coming = range(len(self._stages), self.stages)
        trees = [max(self.team_size, min(self.team_size << index, LARGEST_TEAM)) for index in coming]
        spent = sum(stage.team.size for stage in self._stages)
        nodes = self.max_nodes and max(1, (self.max_nodes - spent) * trees[0] // sum(trees))
        time = self.max_seconds and max(self.max_seconds - seconds, 1e-9) * trees[0] / sum(trees)
        return TeamSettings.taken_from(self, team_size=trees[0], max_nodes=nodes, max_seconds=time)

    def _mine(self, miner: NegativeMiner, stages: list[CascadeStage], count: int) -> np.ndarray:
        if not stages:
            return miner.any_windows(self.framing, count)
        return miner.mine(CascadeJudge(stages), self.framing, count, self.mining_megapixels)

    def _positive_windows(
        self, examples: WindowExamples, stages: list[CascadeStage], count: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Of so many varied positives, those that pass the stages."""
        positives = examples.positives_for(self.framing)
        rows = shuffled_rows(positives, count, rng)
        windows = standardised(self.augmentation.windows(positives, rows, SIDE, self.framing, rng))
        for stage in stages:
            windows = windows[stage.team(windows)[:, 0] > stage.threshold] if len(windows) else windows
        return windows

    def _training_cases(self, positives: np.ndarray, negatives: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        others = standardised(plain_windows(negatives, SIDE, self.framing))
        return np.concatenate((positives, others)), np.repeat((1, 0), (len(positives), len(others)))

    def _judge(self) -> Judge:
        return CascadeJudge(self._stages)


def threshold_for_recall(scores: np.ndarray, recall: float) -> float:
    """A threshold that at least that share of the scores exceed, even where many are equal."""
    return float(np.quantile(scores, 1 - recall, method="lower")) - 1e-3
