"""The published method ("Motion Detection in Complex Environments by Genetic Programming", GECCO 2009)."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import field, replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from gpvision.data.frames import Clip
from gpvision.gp import EvolutionSettings, Language, Program, Team, evolve, outputs_of
from gpvision.gp.evolution.settings import Depth, PopulationSize, Size
from gpvision.gp.language.operations import ARITHMETIC, CONDITIONS, REGIONS
from gpvision.gp.simplify import simplify
from gpvision.harness.progress import stage
from gpvision.metrics import Confusion
from gpvision.plugins.motion.detector import ForegroundDetector
from gpvision.plugins.motion.footage import Window
from gpvision.plugins.motion.windows import cutouts as cutting
from gpvision.plugins.motion.windows.cutouts import Cutouts
from gpvision.plugins.motion.windows.motion_value import MOTION, motion_graph
from gpvision.plugins.motion.windows.sweep import Sweep
from gpvision.settings import Count, Fraction, Natural, NonNegative
from gpvision.vision.footage import Footage, evenly
from gpvision.vision.planes.export.pipeline import Pipeline

PAPERS_WINDOW = 20
PAPERS_OVERLAP = 8
# From a clip that shows nothing of interest.
_BACKGROUND_FRAMES = 50


class CutoutDetector(ForegroundDetector):
    """Classifies cutouts of the motion value M, and sweeps them over each frame."""

    adjustable = ("overlap",)

    history: Annotated[int, Field(ge=1, le=50)] = 5
    """The n of M: how many earlier frames it looks at."""
    window: Window | None = None
    """A cutout's side. By default the dataset's, or 20."""
    overlap: Natural = PAPERS_OVERLAP
    """The pixels that neighbouring windows share when sweeping; at most the window's side less one."""

    @abstractmethod
    def fit_cutouts(self, training: Cutouts, evaluation: Cutouts) -> Self:
        """Learn from `training`, and choose among what was learnt on `evaluation`."""

    def fit_footage(self, footage: Sequence[Footage]) -> Self:
        """Every third labelled frame goes to the evaluation set."""
        footage = self.calibrate(footage)
        rng, window = np.random.default_rng(self.random_state), self.window or PAPERS_WINDOW
        pools, helds = zip(*(self._cutouts_of(each, window, rng) for each in footage), strict=True)
        pool, held = Cutouts.joined(pools), np.concatenate(helds)
        cutting.require_both_classes(pool.truth, ", ".join(each.clip.name for each in footage), window)
        if any(len(np.unique(pool.truth[part])) < 2 for part in (held, ~held)):
            self.fit_cutouts(pool, pool)
        else:
            self.fit_cutouts(pool.take(~held), pool.take(held))
        self.limit_noise(footage)
        return self

    def _cutouts_of(
        self, footage: Footage, window: int, rng: np.random.Generator
    ) -> tuple[Cutouts, np.ndarray]:
        cutting.require_history(footage.clip, self.history)
        first = footage.clip.numbers()[self.history]
        offered = footage.labels.numbers if footage.labels else footage.clip.numbers()
        numbers = [number for number in offered if number >= first]
        if footage.labels and footage.with_objects:
            places = cutting.balanced(footage, numbers, window, rng, 2 * cutting.CUTOUTS_PER_CLASS)
        else:
            numbers = evenly(numbers, _BACKGROUND_FRAMES)
            negatives, _ = cutting.draw_places(footage, numbers, window, rng, cutting.CUTOUTS_PER_CLASS // 2)
            places = cutting.Places(negatives, np.zeros(len(negatives), bool))
        held = np.isin(places.corners[:, 0], numbers[1::3])
        return cutting.cut(footage.clip, places, window, self.history), held

    def check_clip(self, clip: Clip) -> None:
        cutting.require_history(clip, self.history)

    def classify(self, cutouts: np.ndarray) -> np.ndarray:
        """Whether each cutout shows motion."""
        return self.team.programs[0](cutouts) > 0

    def stream(self, fps: float | None = None) -> Sweep:
        overlap = min(self.overlap, self.team.language.shape[0] - 1)
        return Sweep(simplify(self.team.programs[0]), self.history, overlap, self.calibration)

    def pipeline(self) -> Pipeline:
        return Pipeline(
            motion_graph(self.history),
            MOTION,
            sweeper=Team.alone(self.team.programs[0]),
            stride=max(1, self.team.language.shape[0] - self.overlap),
            picture_check=self.calibration.picture_check,
            levels=self.calibration.levels,
        )

    def state(self) -> dict[str, Any]:
        return super().state() | {"team": self.team}

    def restore(self, state: dict[str, Any]) -> Self:
        self.team: Team = state["team"]
        return super().restore(state)

    def _adopt(self, team: Team) -> Self:
        self.team = team
        self.start_afresh()
        return self

    def verify(self) -> None:
        if self.team.language.shape != self.team.language.shape[:1] * 2:
            raise ValueError("its program does not read square cutouts")


class Paper(CutoutDetector, EvolutionSettings):
    """The published method: one evolved tree classifies cutouts of the motion value."""

    runs: Count = 3
    """Separate evolutions, whose best programs all go to the evaluation set. With 30 trees, one often stalls."""

    primitives: tuple[str, ...] | None = (*ARITHMETIC, *CONDITIONS, *REGIONS)
    fitness: str | None = "accuracy"
    population: PopulationSize = 30
    generations: Natural = 300
    initial_depth: tuple[Depth, Depth] = (2, 12)
    max_depth: Depth = 12
    max_size: Size = 100
    constant_share: Fraction = 0.5
    tournament_size: Count = 8
    variation: dict[str, NonNegative] | None = field(
        default_factory=lambda: {"crossover": 0.85, "subtree": 0.05}
    )
    elitism: Fraction = 0.1
    parsimony: NonNegative = 0.0

    def fit_cutouts(self, training: Cutouts, evaluation: Cutouts) -> Self:
        rng, candidates = np.random.default_rng(self.random_state), []
        settings = replace(self, max_seconds=self.max_seconds and self.max_seconds / self.runs)
        with stage("evolving", self.runs * (self.generations + 1)) as advance:
            for _ in range(self.runs):
                evolution = evolve(*training, settings, seed=rng, callback=advance)
                candidates += [Team.alone(program, evolution) for program in evolution.champions]
        programs = [candidate.programs[0] for candidate in candidates]
        outputs = outputs_of(programs, programs[0].language, evaluation.values, self.threads)
        accuracies = [Confusion.of(evaluation.truth, row > 0).accuracy for row in outputs]
        return self._adopt(candidates[np.argmax(accuracies)])


class Threshold(CutoutDetector):
    """The baseline: the best cut on a cutout's mean motion value."""

    def fit_cutouts(self, training: Cutouts, evaluation: Cutouts) -> Self:
        window = training.values.shape[1]
        language, mean = Language(["sub", "AVG"], (window, window)), f"AVG(0, 0, {window}, {window})"
        means = Program.parse(mean, language)(training.values)
        cuts = np.unique(means)
        static, moving = np.sort(means[~training.truth]), np.sort(means[training.truth])
        # A cut gains from each static cutout at or below it, and loses from each moving one.
        best = int(np.argmax(static.searchsorted(cuts, "right") - moving.searchsorted(cuts, "right")))
        cut = cuts[best : best + 2].mean()
        return self._adopt(Team.alone(Program.parse(f"sub({mean}, {float(cut)!r})", language)))
