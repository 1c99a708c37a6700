"""Evolved feature programs, ahead of a linear classifier."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field
from scipy.special import softmax

from gpvision.arrays import require_array
from gpvision.errors import InputError
from gpvision.harness.contracts import FilterNode, StageDescription
from gpvision.harness.progress import track
from gpvision.learn.ridge import LinearClassifier, Validation, fit_classifier, leave_one_out
from gpvision.threads import repeatable_sums
from gpvision.vision.filters.trees import Call, size_of
from gpvision.vision.pictures.canvas import Canvas, Image, Pictures, compact
from gpvision.vision.pictures.classifier import CanvasMethod
from gpvision.vision.pictures.features.augment import ALTERATIONS, TOLERANCES, Alteration
from gpvision.vision.pictures.features.extractor import Extractor, as_frame, input_planes
from gpvision.vision.pictures.features.scaling import Scaling
from gpvision.vision.pictures.features.search import (
    MOST_FEATURES,
    FeatureSettings,
    GramEvaluator,
    evolve_programs,
)

# What the search works on: the most pixels of one picture, and of all together.
_LARGEST_AREA, _SEARCHED_PIXELS = 2**16, 7_500_000
# The final classifier's features of all pictures, unless that leaves a program fewer than the least.
_HELD_FEATURES, _LEAST_FEATURES = 2**27, 256
# With more pictures than this, they vary enough without copies.
_MOST_ALTERED = 1000
# The most rows, copies included, on which a classifier is cross-validated.
_VALIDATED_ROWS = 1200
# A sample takes this many pictures of a class before it turns to the next.
_RUN, _USUAL_SAMPLE = 4, 500
_BATCH = 256


class FeatureClassifier(CanvasMethod, FeatureSettings):
    """Evolves its programs on a sample of the pictures, and then fits a ridge classifier to all of them."""

    learnt = ("alterations", "statistics")

    area: Annotated[int, Field(ge=16, le=2**18)] | None = None
    """Pictures are shrunk to about this many pixels. By default 65,536, and down to 15,000 if they are many."""
    sample: Annotated[int, Field(ge=8, le=4000)] = _USUAL_SAMPLE
    """The most pictures that programs are evolved on. The linear classifier learns from all."""
    alterations: tuple[Alteration, ...] = ("mirror", "turn", "move", "relight")
    """The altered copies to try for the linear classifier. Cross-validation decides which are kept."""

    @property
    def programs_(self) -> list[Call]:
        return self.extractor_.programs

    @property
    def nodes_(self) -> int:
        """The nodes of all programs."""
        return sum(map(size_of, self.programs_))

    def other_evolutions(self) -> list[np.ndarray]:
        return self.statistics_

    def filter_trees(self, image: Image | None = None) -> list[tuple[str, FilterNode]]:
        """Each program's title and tree, with what its nodes give on the image."""
        frames = [None] if image is None else self._frames(self._eight_bit([compact(image)]))
        return [(f"features {k}", root) for k, root in enumerate(self.extractor_.nodes(frames[0]), 1)]

    def describe(self) -> list[StageDescription]:
        filters, size = "Evolved filters", f"{self.canvas_.width}×{self.canvas_.height}"
        programs = (
            f"Programs filter the picture at {size} pixels, and sum it up as a list of numbers, its features."
        )
        linear = (
            "Each class has a weighted sum of the features, and the highest wins. It is fitted, not evolved."
        )
        return [
            StageDescription(filters, programs),
            StageDescription("Linear classifier", linear, (filters,)),
        ]

    def source_code(self, target: str) -> str:
        """The whole path from a picture to its label, as "python" or "c"."""
        from gpvision.vision.pictures.features.export import source

        shape = self.canvas_.height, self.canvas_.width
        return source(
            target, self.extractor_, self.scalings_, self.linear_, shape, self.classes_.tolist(), self.levels_
        )

    def _learn(self, pictures: Pictures, codes: np.ndarray) -> None:
        rng = np.random.default_rng(self.random_state)
        order = _even_order(codes, rng)
        few = order[: self.sample]
        area = self.area or min(_LARGEST_AREA, _SEARCHED_PIXELS // min(len(codes), _USUAL_SAMPLE))
        self.canvas_ = Canvas.for_pictures(pictures, area, least_side=4)
        frames = self._frames(pictures)
        sample = [frames[k] for k in few]
        with repeatable_sums():
            evolved = self._evolved(sample, codes[few], len(codes), rng)
            self.extractor_, self.statistics_ = Extractor.of(list(evolved)), list(evolved.values())
            self.scalings_ = list(map(Scaling.of, self.extractor_(sample)))
            self._fit_linear([frames[k] for k in order], codes[order], rng)

    def _evolved(
        self, frames: Pictures, codes: np.ndarray, total: int, rng: np.random.Generator
    ) -> dict[Call, np.ndarray]:
        most_features = int(
            np.clip(_HELD_FEATURES // (total * self.programs), _LEAST_FEATURES, MOST_FEATURES)
        )
        grams = GramEvaluator(input_planes(frames, self.canvas_.colour), most_features, self.cache_mb)
        if not (programs := evolve_programs(grams, codes, self, rng)):
            raise InputError("no feature tells any two of the pictures apart; check that they differ")
        return programs

    def _fit_linear(self, frames: Pictures, codes: np.ndarray, rng: np.random.Generator) -> None:
        """Any first part of the frames is an even sample."""

        def validated(versions: list[np.ndarray], rows: int = _VALIDATED_ROWS) -> Validation:
            count = rows // len(versions)
            return leave_one_out(np.stack([each[:count] for each in versions], axis=1), codes[:count])

        plain, copies = self._features(frames, "describing pictures"), {}
        tried = dict.fromkeys(self.alterations if len(frames) <= _MOST_ALTERED else ())
        alone = validated([plain], _VALIDATED_ROWS // 3).loss if tried else 0
        for name in tried:
            altered = self._features(
                [ALTERATIONS[name](frame, rng) for frame in frames], f"trying to {name} them"
            )
            if validated([plain, altered], _VALIDATED_ROWS // 3 * 2).loss < TOLERANCES[name] * alone:
                copies[name] = altered
        versions = [plain, *copies.values()]
        features = np.stack(versions, axis=1) if copies else plain[:, None]
        self.alterations_, self.linear_ = list(copies), fit_classifier(features, codes, validated(versions))

    def _probabilities(self, pictures: Pictures) -> np.ndarray:
        with repeatable_sums():
            scores = self._features(self._frames(pictures)) @ self.linear_.weights + self.linear_.bias
        return softmax(scores, axis=1)

    def _frames(self, pictures: Pictures) -> list[np.ndarray]:
        return [as_frame(picture, (self.canvas_.height, self.canvas_.width)) for picture in pictures]

    def _features(self, frames: Sequence[np.ndarray], doing: str = "") -> np.ndarray:
        """Scaled and joined, in rows of about length 1."""
        features = np.empty((len(frames), sum(len(each.mean) for each in self.scalings_)), np.float32)
        starts = range(0, len(frames), _BATCH)
        for start in track(starts, doing, len(starts)) if doing else starts:
            blocks = zip(
                self.extractor_(frames[start : start + _BATCH]),
                self.scalings_,
                self.extractor_.shares,
                strict=True,
            )
            features[start : start + _BATCH] = np.hstack(
                [scaling(values) * share**0.5 for values, scaling, share in blocks]
            )
        return features

    def state(self) -> dict[str, Any]:
        learnt = {"scalings": self.scalings_, "linear": self.linear_}
        return super().state() | self.extractor_.state() | learnt

    def restore(self, state: dict[str, Any]) -> Self:
        self.extractor_ = Extractor.from_state(state)
        self.scalings_ = [Scaling(*each) for each in state["scalings"]]
        self.linear_ = LinearClassifier(*state["linear"])
        return super().restore(state)

    def verify(self) -> None:
        for scaling in self.scalings_:
            require_array(scaling.scale, len(scaling.mean))
        require_array(self.linear_.bias, len(self.classes_))
        super().verify()


def _even_order(codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The pictures' places, shuffled so that the classes take turns, and a rare one is in any sample."""
    ranks = np.empty(len(codes), int)
    for code in range(codes.max() + 1):
        ranks[codes == code] = rng.permutation(np.count_nonzero(codes == code))
    return np.lexsort((rng.permutation(codes.max() + 1)[codes], ranks // _RUN))
