"""How well a model and its alternatives do, and where they are wrong, as JSON values.

An evaluation has what the candidates share, and a result for each. The first candidate is the saved model.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from gpvision.data.labels import IGNORED, MOVING
from gpvision.data.pictures import resized
from gpvision.explore.assets import Assets
from gpvision.explore.scales import brief, grey_levels
from gpvision.gp.trial import decisions
from gpvision.harness.contracts import Assessment, BoxAnswer, MaskAnswer, Scores, Specimens, StageDescription

MISTAKES, MOST_COLUMNS = 12, 16
Data = dict[str, Any]


def on_frames(assessments: Sequence[Assessment], assets: Assets) -> Data:
    own, answers = assessments[0], list[Any](each.answers for each in assessments)
    shared: Data = {"kind": "classes"}
    if isinstance(own.answers[0], MaskAnswer):
        shared, answers = _masks(answers, assets)
    elif isinstance(own.answers[0], BoxAnswer):
        shared = {"kind": "boxes"}
        answers = [[[np.rint(boxes).tolist() for boxes in frame] for frame in each] for each in answers]
    pairs = zip(assessments, answers, strict=True)
    return shared | {
        "basis": own.basis,
        "labelled": own.labelled,
        "teamAlone": own.team_alone,
        "caveat": own.caveat,
        "results": [{"scores": _scores(each.scores), "answers": listed} for each, listed in pairs],
    }


def _masks(by_candidate: Sequence[Sequence[MaskAnswer]], assets: Assets) -> tuple[Data, list[int]]:
    """A candidate's masks are stored as their difference from the saved model's, which is small."""
    truths = [answer.truth for answer in by_candidate[0]]
    found = [np.concatenate([answer.found for answer in answers]) for answers in by_candidate]
    objects, ignored = (
        np.concatenate([np.packbits(truth == label) for truth in truths]) for label in (MOVING, IGNORED)
    )
    shared = {
        "kind": "masks",
        "shapes": [truth.shape for truth in truths],
        "found": assets.bits(found[0]),
        "objects": assets.bits(objects),
        "ignored": assets.bits(ignored),
        "fullest": int(np.argmax([np.mean(truth == MOVING) for truth in truths])),
        "hasIgnored": bool(ignored.any()),
    }
    return shared, [assets.bits(each ^ found[0]) for each in found]


class CaseJudge:
    """Judges a team's scores on the specimens as the model would act on them."""

    def __init__(self, specimens: Specimens, stage: StageDescription, own_scores: np.ndarray) -> None:
        self.specimens, self.stage = specimens, stage
        self.targets = (
            self._answers(own_scores) if specimens.targets is None else np.asarray(specimens.targets)
        )
        self.targets = self.targets.astype(np.intp if specimens.classes else np.float64)

    def evaluation(self, scores: Iterable[np.ndarray], names: Sequence[str], assets: Assets) -> Data:
        """`names` are of the columns of a case that is a table's row. Only cases that are mistakes are stored."""
        results, count = list(map(self._result, scores)), len(self.targets)
        wrong = sorted({index for result in results for index, _ in result["answers"]})
        return {
            "kind": "cases",
            "basis": f"{count:,} {self.stage.case}{'s' * (count > 1)}",
            "labelled": self.specimens.targets is not None,
            "columns": list(self.specimens.columns or names)[:MOST_COLUMNS],
            "cases": {index: self._case(index, assets) for index in wrong},
            "results": results,
        }

    def outcomes(self, scores: np.ndarray) -> list[list[int]]:
        """For each class, how many of its cases meet each of the stage's outcomes."""
        zones = np.searchsorted(self.stage.thresholds, np.nan_to_num(scores[:, 0], nan=-np.inf))
        width, classes = len(self.stage.outcomes), len(self.specimens.classes)
        return (
            np.bincount(self.targets * width + zones, minlength=classes * width).reshape(classes, -1).tolist()
        )

    def _answers(self, scores: np.ndarray) -> np.ndarray:
        if self.specimens.answers_of:
            return self.specimens.answers_of(scores)
        if not self.specimens.classes:
            return scores[:, 0]
        return decisions(scores - (self.stage.thresholds or (0,))[0])

    def _result(self, scores: np.ndarray) -> Data:
        """Its answers are the worst mistakes: the farthest off, or those that the team was surest of."""
        targets, classes = self.targets, self.specimens.classes
        answers = self._answers(scores).astype(targets.dtype)
        with np.errstate(all="ignore"):
            if classes:
                wrong = answers != targets
                margins = scores.max(axis=1) - scores[np.arange(len(targets)), targets % scores.shape[1]]
                lone = (scores[:, 0] - (self.stage.thresholds or (0,))[0]) * (1 - 2 * targets)
                badness = lone if scores.shape[1] == 1 else margins
                measures = {"accuracy": 1 - float(wrong.mean()), "wrong answers": int(wrong.sum())}
            else:
                badness = np.nan_to_num(np.abs(answers - targets), nan=np.inf, posinf=np.inf)
                wrong, unexplained = badness > 0, np.mean(badness**2) / (targets.var() or 1)
                measures = {"R²": 1 - float(unexplained), "mean error": float(badness.mean())}
        worst = np.flatnonzero(wrong)[np.argsort(-badness[wrong], kind="stable")]
        if len(classes) == 2:
            # Both kinds of mistake in turn, as a threshold may make one kind far commoner.
            turns = np.where(targets[worst], np.cumsum(targets[worst]), np.cumsum(1 - targets[worst]))
            worst = worst[np.argsort(turns, kind="stable")]
        listed = [
            [int(k), classes[answers[k]] if classes else _cell(answers[k], 5)] for k in worst[:MISTAKES]
        ]
        return {"scores": _scores(measures), "answers": listed}

    def _case(self, index: int, assets: Assets) -> Data:
        specimens = self.specimens
        name = specimens.names[index] if len(specimens.names) else ""
        truth = self.targets[index]
        case = {"name": name, "truth": specimens.classes[truth] if specimens.classes else _cell(truth, 7)}
        if specimens.picture_of:
            return case | {"picture": assets.picture(_thumbnail(specimens.picture_of(index)), 80)}
        if specimens.columns:
            return case | {
                "values": [_cell(each[index]) for each in specimens.columns.values()][:MOST_COLUMNS]
            }
        values = specimens.cases.take(np.array([index])).to_array()[0]
        if values.ndim > 1:
            return case | {
                "picture": assets.picture(grey_levels(values.reshape(-1, *values.shape[-2:])[0]), 80)
            }
        return case | {"values": list(map(_cell, values[:MOST_COLUMNS]))}


def _scores(scores: Scores) -> Data:
    """The page tells a count from a rate by its being text."""
    return {
        name: f"{value:,}" if isinstance(value, int) else brief(value, 6) for name, value in scores.items()
    }


def _cell(value: Any, digits: int = 12) -> str:
    """A float32 has only its own digits. A gap stays empty."""
    if not isinstance(value, float | np.floating):
        return str(value)
    return "" if np.isnan(value) else f"{float(str(value)):.{digits}g}".replace("-", "−")


def _thumbnail(picture: np.ndarray, side: int = 160) -> np.ndarray:
    zoom = min(1, side / max(picture.shape[:2]))
    return resized(picture, (max(1, round(len(picture) * zoom)), max(1, round(picture.shape[1] * zoom))))
