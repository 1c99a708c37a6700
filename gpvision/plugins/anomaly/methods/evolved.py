"""Evolved scores over the features of moving cells, trained against anomalies made from the normal video."""

import math
import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import asdict
from functools import partial
from itertools import islice
from tempfile import TemporaryFile
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from scipy.special import expit

from gpvision.errors import InputError
from gpvision.gp import Cases, Team, TeamSettings, evolve_team
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.gp.evolution.settings import Size
from gpvision.harness.contracts import Meaning, StageDescription
from gpvision.harness.progress import stage, track
from gpvision.plugins.anomaly.detector import AnomalyDetector, Mapper, Maps
from gpvision.plugins.anomaly.features.extraction import FeatureExtractor, Observation
from gpvision.plugins.anomaly.features.histograms import FEATURES, MEANINGS, MotionHistograms, Usual
from gpvision.plugins.anomaly.features.optical_flow import CELL, LEAST_AGE, tracking_shape
from gpvision.plugins.anomaly.preprocessing.folds import Part, runs
from gpvision.plugins.anomaly.preprocessing.sampling import Shape
from gpvision.plugins.anomaly.sparse_coding.dictionary import Dictionary, DictionarySettings
from gpvision.plugins.anomaly.synthesis.cases import CellCases, Cells, excerpts_of, synthetic_cells
from gpvision.settings import Count, Natural, NonNegative

T = TypeVar("T")

_SPEED, _SUPPORT, _AGE = map(FEATURES.index, ("speed", "support", "age"))
_ERROR = {"error": ("reconstruction error", "How badly the patterns of normal video explain the cell.")}


class EvolvedScore(AnomalyDetector, TeamSettings):
    """A cell scores support × age × (the team's probability + speed_weight × max(speed, 0)).

    As the probability is bounded, a walker who strays from the usual paths cannot outrank a runner.
    """

    spread = 1
    # Whether the team's log-odds count as a probability.
    bounded_ = True
    feature_names: ClassVar[tuple[str, ...]] = FEATURES

    speed_weight: NonNegative = 3.0
    """What each doubling of speed beyond the usual adds to the team's probability."""
    excerpts: Count = 16
    """At most this many stretches of the normal video give the examples."""
    takes: Count = 2
    """Anomalies of each kind that are made from each excerpt."""
    team_size: TeamSize = 8
    """Trees that answer together."""
    generations: Natural = 20
    """Generations for each tree."""
    max_size: Size = 20
    """No operator makes a tree of more nodes."""
    primitives: tuple[str, ...] | None = ("add", "sub", "mul", "min", "max")
    """Names or symbols."""
    parsimony: NonNegative = 2e-4
    """The cost of a node."""
    round_cases: Count | None = 6000
    """Each tree evolves on about this many cells, among which the team's errors are favoured."""

    @property
    def working_shape(self) -> Shape:
        return tracking_shape(self.shape_)

    @property
    def grid(self) -> Shape:
        height, width = self.working_shape
        return height // CELL, width // CELL

    @property
    def dictionary(self) -> Dictionary | None:
        return None

    def learn(self, folds: list[list[Part]]) -> Iterator[Maps]:
        """Each fold is measured against the others, so that it is as new as later video will be."""
        rng = np.random.default_rng(self.random_state)
        dictionaries = self._learn_dictionaries(folds, rng)
        histograms = [MotionHistograms(self.grid) for _ in folds]
        lengths = Counter[tuple[int, int]]()
        # The observations wait in a file, so that long video is tracked only once.
        with TemporaryFile() as file:
            for k, fold in enumerate(folds):
                for run, greys in enumerate(runs(fold, self.working_shape)):
                    for observation in map(FeatureExtractor(dictionaries[k]), greys):
                        histograms[k].count(observation.motion)
                        pickle.dump(observation, file)
                        lengths[k, run] += 1
            self.usual_ = MotionHistograms.total(self.grid, histograms).usual()
            usuals = [
                MotionHistograms.total(self.grid, _without(histograms, k)).usual() for k in range(len(folds))
            ]
            chosen = excerpts_of([(part, k) for k, fold in enumerate(folds) for part in fold], self.excerpts)
            cells: list[list[Cells]] = [[] for _ in folds]
            for part, k in track(chosen, "making anomalies", len(chosen)):
                cells[k] += self._synthetic(part, usuals[k], dictionaries[k], rng)
            if (team := self._evolved(cells, rng)) is None:
                raise InputError(
                    f"{folds[0][0].clip.name}: no anomaly made from this video could be followed; "
                    "give longer or larger video, or use the method energy"
                )
            self.team_: Team = team
            judges = [
                _Judge(self, self._evolved(_without(cells, k), rng) or team, usual)
                for k, usual in enumerate(usuals)
            ]
            file.seek(0)  # `fit` reads each run to its end before it asks for the next.
            for (k, _), length in lengths.items():
                yield map(judges[k], islice((pickle.load(file) for _ in range(length)), LEAST_AGE + 1, None))

    def learn_more(self, parts: list[Part]) -> None:
        """Whatever raises an alarm in these parts, or comes near it, becomes usual where it happens."""
        counted, limit = MotionHistograms(self.grid), self.threshold / 2
        judge = _Judge(self, self.team_, self.usual_)
        for greys in runs(parts, self.working_shape):
            for observation in map(FeatureExtractor(self.dictionary), greys):
                motion = observation.motion
                counted.count(motion.at(judge(observation).flat[motion.cells] > limit))
        self.usual_ = self.usual_.widened(counted.usual())

    def examples(self, parts: list[Part], excerpts: int, rng: np.random.Generator) -> CellCases:
        """Normal and made abnormal cells, as the model sees them."""
        chosen = excerpts_of([(part, self.usual_) for part in parts], excerpts)
        cells = [cells for each in chosen for cells in self._synthetic(*each, self.dictionary, rng)]
        return CellCases.of(cells)

    def mapper(self) -> Mapper:
        return _Oddness(FeatureExtractor(self.dictionary), _Judge(self, self.team_, self.usual_))

    def cell_scores(self, outputs: np.ndarray, features: np.ndarray) -> np.ndarray:
        """From the team's output for each cell, and the cells' features as rows."""
        vote = expit(outputs) if self.bounded_ else np.logaddexp(0, outputs)
        haste = self.speed_weight * np.maximum(features[_SPEED], 0)
        return features[_SUPPORT] * features[_AGE] * (vote + haste)

    def describe(self) -> list[StageDescription]:
        motion = (
            f"Each moving cell of {CELL}×{CELL} pixels is followed, and compared with what is usual there."
        )
        team = "Scores each moving cell. The cases here are of normal video, and of anomalies made from it."
        alarm = (
            f"A cell's score is {self.score_formula().replace('*', '×')}. The alarm is raised when the highest "
            f"score, averaged over a few frames, is above {self.threshold:.3g}. Here each cell is judged alone."
        )
        inputs = {name: Meaning(*words) for name, words in (MEANINGS | _ERROR).items()}
        return [
            StageDescription("Motion", motion),
            StageDescription(
                "Team", team, ("Motion",), "team", "cell", inputs, outcomes=("read by the alarm",)
            ),
            StageDescription("Alarm", alarm, ("Motion", "Team")),
        ]

    def score_formula(self) -> str:
        """A cell's score in terms of its features and the team's output, `team`."""
        vote = "1 / (1 + exp(-team))" if self.bounded_ else "log(1 + exp(team))"
        return f"support * age * ({vote} + {self.speed_weight:g} * max(speed, 0))"

    def state(self) -> dict[str, Any]:
        return super().state() | {"usual": asdict(self.usual_), "team": self.team_}

    def restore(self, state: dict[str, Any]) -> Self:
        self.usual_, self.team_ = Usual(**state["usual"]), state["team"]
        return super().restore(state)

    def verify(self) -> None:
        super().verify()
        self.usual_.verify(self.grid)
        self.mapper()

    def _learn_dictionaries(
        self, folds: list[list[Part]], rng: np.random.Generator
    ) -> Sequence[Dictionary | None]:
        """For each fold, one that has not seen it."""
        return [None] * len(folds)

    def _synthetic(
        self, excerpt: Part, usual: Usual, dictionary: Dictionary | None, rng: np.random.Generator
    ) -> list[Cells]:
        """From the excerpt's longest run, if it has one."""
        greys = max(map(list, excerpt.runs(self.working_shape)), key=len, default=[])
        new_extractor = partial(FeatureExtractor, dictionary)
        return [synthetic_cells(greys, usual, new_extractor, self.takes, rng)] if greys else []

    def _evolved(self, folds: list[list[Cells]], rng: np.random.Generator) -> Team | None:
        """None if there is no abnormal cell to learn from."""
        excerpts = [cells for fold in folds for cells in fold]
        if not any(len(take) for cells in excerpts for take in cells.abnormal):
            return None
        features, abnormal, weights = CellCases.of(excerpts)
        with stage("evolving", self.team_size * (self.generations + 1)) as advance:
            return evolve_team(
                Cases.of(features),
                abnormal,
                self,
                classify=True,
                weights=weights,
                names=self.feature_names,
                seed=rng,
                callback=advance,
            )


class EvolvedWithCombinations(EvolvedScore):
    """The team alone decides, and it also sees each cell's error under the published sparse combinations.

    Its probability p counts as −log(1 − p), which has no ceiling for a threshold to pass.
    """

    feature_names = (*FEATURES, "error")

    speed_weight: NonNegative = 0.0
    """What each doubling of speed beyond the usual adds to the team's probability."""
    most_combinations: Count = 30
    """The bound on the dictionary."""

    @property
    def dictionary(self) -> Dictionary:
        return self.dictionary_

    def learn(self, folds: list[list[Part]]) -> Iterator[Maps]:
        self.bounded_ = False
        return super().learn(folds)

    def learn_more(self, parts: list[Part]) -> None:
        super().learn_more(parts)
        rng = np.random.default_rng(self.random_state)
        self.dictionary_: Dictionary = self.dictionary_.extended(runs(parts, self.working_shape), rng)

    def state(self) -> dict[str, Any]:
        return super().state() | {"dictionary": self.dictionary_.state(), "bounded": self.bounded_}

    def restore(self, state: dict[str, Any]) -> Self:
        self.dictionary_ = Dictionary(self._dictionary_settings(), **state["dictionary"])
        self.bounded_ = state.get("bounded", True)
        return super().restore(state)

    def _learn_dictionaries(self, folds: list[list[Part]], rng: np.random.Generator) -> list[Dictionary]:
        greys = [runs(fold, self.working_shape) for fold in folds]
        self.dictionary_, *others = Dictionary.cross_fitted(self._dictionary_settings(), greys, rng)
        return others

    def _dictionary_settings(self) -> DictionarySettings:
        return DictionarySettings(most_combinations=self.most_combinations)


class _Judge:
    """Turns an observation into a map of scores."""

    def __init__(self, model: EvolvedScore, team: Team, usual: Usual) -> None:
        self._team, self._usual = team.compile(), usual
        # A copy, so that later changes to the model do not reach a stream.
        self._scores, self._grid = copy(model).cell_scores, model.grid
        self._table = np.zeros((*team.language.shape, math.prod(model.grid)), np.float32)

    def __call__(self, observation: Observation) -> np.ndarray:
        features = observation.features(self._usual)
        self._table[:, : features.shape[1]] = features
        outputs = self._team.on_columns(self._table, features.shape[1])
        scores = np.zeros(self._grid, np.float32)
        scores.flat[observation.motion.cells] = self._scores(outputs, features)
        return scores


class _Oddness:
    def __init__(self, extractor: FeatureExtractor, judge: _Judge) -> None:
        self._extractor, self._judge, self._frames = extractor, judge, 0

    def __call__(self, grey: np.ndarray) -> np.ndarray | None:
        observation = self._extractor(grey)
        self._frames += 1
        return self._judge(observation) if self._frames > LEAST_AGE + 1 else None


def _without(items: list[T], index: int) -> list[T]:
    return items[:index] + items[index + 1 :]
