"""Evolving a detector on many scenes, each of which it meets as a new camera: with no stored background."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from gpvision.data.frames import DEFAULT_FPS
from gpvision.data.labels import IGNORED, MOVING
from gpvision.data.pictures import resized
from gpvision.gp import Team
from gpvision.gp.ensemble.boosting import TeamSize
from gpvision.harness.progress import track
from gpvision.jit import stopwatch
from gpvision.plugins.motion.best import MotionDetector
from gpvision.plugins.motion.calibration import Calibration
from gpvision.plugins.motion.cues import COLD_START
from gpvision.plugins.motion.general.excerpts import SHAPE, Excerpt, excerpts_of, varied
from gpvision.plugins.motion.learning.augmentation import augment
from gpvision.plugins.motion.pixel_detector import DRAFT, FINAL
from gpvision.settings import Count, Natural, NonNegative
from gpvision.vision.footage import Footage
from gpvision.vision.outages import PictureCheck
from gpvision.vision.pixels.labelled import LabelledFrame, Truth, widened
from gpvision.vision.pixels.learner import OWN_SIZE, Effort

# Of an excerpt: the frames before the first example, and the frames for each example.
_WARM_UP, _SPACING = 12, 20
# The frames in which the planes' own rule gives up a ghost.
_GHOST_FRAMES = 20
# F counts an error against the area of a scene's objects. Below this share of the frame, that stops growing.
_SMALL_AREA = 0.015
# In seconds. With the usual factor of four, an object that stops is kept for two minutes.
_STAY = 30.0
# Only a frame that is all but black, flat or drowned in noise is unusable, as nothing is known of the camera.
_PICTURE_CHECK = PictureCheck(least_brightness=8.0, least_contrast=1.0, most_noise=0.6)
_DRAFT = {name: Effort(2 * effort.trees, 0) for name, effort in DRAFT.items()}
# The last team only mends outlines, and gains nothing from a second evolution.
_AVERAGED = {name: FINAL[name] for name in ("scout", "coarse")}


class Pretrained(MotionDetector):
    """The teams of `best`, evolved on many scenes for a camera that they have never seen."""

    learnt = (*MotionDetector.learnt, "first_weights")
    stage_pixels = 200_000
    stray_weight = 1.5

    from_scratch: bool = True
    team_size: TeamSize = 24
    generations: Natural | None = 80
    team_parsimony: NonNegative = 1e-5
    ridge: NonNegative = 1.0
    round_cases: Count | None = 8192
    plane_price: NonNegative = 4e-3

    @property
    def teams_to_build_on(self) -> dict[str, Team]:
        """The first evolution's, whose trees come first. With both, training is slower and no more accurate."""
        return {
            name: Team(team.programs[: len(weights)], team.limits[: len(weights)], weights, bias[0])
            for name, team in self.evolved_teams.items()
            for bias, weights in [np.split(self.first_weights_[name], [1])]
        }

    def fit_footage(self, footage: Sequence[Footage]) -> Self:
        return self.fit_excerpts([excerpts_of(each) for each in footage])

    def fit_excerpts(self, scenes: Sequence[Sequence[Excerpt]]) -> Self:
        """Two evolutions fit the scenes alike but err in different places on a new one, so they are averaged."""
        self.parse(self.settings())
        rng = np.random.default_rng(self.random_state)
        self.fps_, self.stay_ = DEFAULT_FPS, _STAY
        self.leniency = 0.0
        self.starts_ = [{name: np.full(1, value) for name, value in COLD_START.items()}]
        with stopwatch() as elapsed:
            teams = self._evolved(scenes, FINAL, [*_DRAFT.values(), *_AVERAGED.values()], elapsed, rng)
            self.first_weights_ = {name: np.vstack((team.bias, team.weights)) for name, team in teams.items()}
            for name, other in self._evolved(scenes, _AVERAGED, [], elapsed, rng).items():
                teams[name] = teams[name].blended(other, 0.5)
        # Without the records of their evolutions, the teams load in a few milliseconds.
        self.teams = {name: replace(team, evolutions=[], smaller=[]) for name, team in teams.items()}
        self.shape, self.calibration = OWN_SIZE, Calibration(picture_check=_PICTURE_CHECK)
        self.start_afresh()
        return self

    def _evolved(
        self,
        scenes: Sequence[Sequence[Excerpt]],
        final: Mapping[str, Effort],
        later: Sequence[Effort],
        elapsed: Callable[[], float],
        rng: np.random.Generator,
    ) -> dict[str, Team]:
        """What the backgrounds hold depends on the teams, so each round learns from what the last one left."""
        self.begin(shape=SHAPE)
        firsts, excerpts = [scene[0] for scene in scenes], [each for scene in scenes for each in scene]
        guests = [each for each in excerpts if not each.rough] or excerpts
        for met in (firsts, excerpts):
            examples = self._examples(met, rng)
            self.learn_stages(examples, _DRAFT, elapsed, rng, later=[*final.values(), *later])
        examples += [augment(each, each, rng) for each in examples[::3]]
        copies = (varied(each, guests[rng.integers(len(guests))], rng) for each in [*excerpts, *firsts])
        examples += self._examples(copies, rng)
        self.learn_stages(examples, final, elapsed, rng, later=later)
        return self.evolved_teams

    def _examples(self, excerpts: Iterable[Excerpt], rng: np.random.Generator) -> list[LabelledFrame]:
        return [example for each in track(excerpts, "replaying", None) for example in self._met_in(each, rng)]

    def _met_in(self, excerpt: Excerpt, rng: np.random.Generator) -> list[LabelledFrame]:
        """Some labelled frames, as the teams so far meet them. Without teams, the labels say what is busy."""
        runtime = self.runtime(self.graph.states, SHAPE, self.fps_ / excerpt.pace)
        runtime.set_states(self.starts_[0])
        labelled = [k for k, (_, mask) in enumerate(excerpt.shots) if mask is not None and k >= _WARM_UP]
        chosen, examples = labelled[rng.integers(min(_SPACING, len(labelled)) or 1) :: _SPACING], []
        # What the first frame's objects hide is unknown, so nothing is learnt there until they are long gone.
        first = excerpt.shots[0][1]
        waiting = (
            np.zeros(SHAPE, np.uint8)
            if first is None
            else widened((first == MOVING) * np.uint8(_GHOST_FRAMES), 7)
        )
        for index, (frame, mask) in enumerate(excerpt.shots):
            if mask is not None:
                waiting -= (waiting > 0) & (mask != MOVING)
            if not self.teams and mask is not None:
                runtime.set_states({"busy": widened(resized(mask, runtime["busy"].shape), 3) > 128})
            if mask is not None and index in chosen:
                truth = Truth.of(np.where(waiting, IGNORED, mask), SHAPE)
                examples.append(LabelledFrame(frame, runtime.states(), truth))
            runtime.feed(frame)
        area = sum(float(each.truth.objects.mean()) for each in examples) / max(len(examples), 1)
        return [
            replace(each, weight=(0.02 if excerpt.rough else 0.05) / (area + _SMALL_AREA))
            for each in examples
        ]
