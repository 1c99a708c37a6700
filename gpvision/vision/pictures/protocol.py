"""Cross-validation, training and scoring, for any task that gives each whole picture one answer."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from gpvision.data.drawing import contact_sheet
from gpvision.data.levels import spread, to_eight_bit
from gpvision.errors import InputError
from gpvision.harness.contracts import (
    Assessment,
    ClassAnswer,
    Exhibit,
    FilterNode,
    Inspection,
    Job,
    Outcome,
    Scores,
    Specimens,
    Task,
)
from gpvision.harness.folds import grouped_folds, held_out
from gpvision.harness.requests import TrainRequest

SHOWN_PICTURES = 8


@dataclass(frozen=True)
class LabelledPictures:
    """`names` are the files' paths from their class's folder on. A group never straddles a split."""

    pictures: list[np.ndarray]
    labels: np.ndarray
    names: np.ndarray
    groups: np.ndarray

    @property
    def targets(self) -> np.ndarray:
        """The labels as a method takes them."""
        return self.labels

    def take(self, chosen: np.ndarray) -> Self:
        pictures = [self.pictures[index] for index in np.flatnonzero(chosen)]
        return type(self)(pictures, self.labels[chosen], self.names[chosen], self.groups[chosen])


Data = TypeVar("Data", bound=LabelledPictures)


class WholePictureTask(Task[Data, Any]):
    """Its datasets have `folds`, and its methods `classes`, `fit(pictures, targets)` and `predict(pictures)`."""

    # The headings of the table of predictions: for a picture's name, its fold, its target and its answer.
    columns: ClassVar[tuple[str, str, str, str]]
    most_specimens: ClassVar = 1000

    @abstractmethod
    def read(
        self, method: Any, inputs: Sequence[str], classes: Sequence[str], background: Sequence[str]
    ) -> Data:
        """A user's files, as `train` names them."""

    @abstractmethod
    def measures(self, targets: np.ndarray, answers: np.ndarray, dataset: Any) -> Scores:
        """`dataset` is None for a user's files."""

    @abstractmethod
    def figures(self, model: Any, data: Data, answers: np.ndarray) -> dict[str, Any]:
        """By caption, from the cross-validated answers."""

    @abstractmethod
    def class_names(self, model: Any) -> tuple[str, ...]:
        """The labels, in the order in which the model's team numbers them."""

    def answer_names(self, model: Any, pictures: Sequence[np.ndarray]) -> np.ndarray:
        """Which of `class_names` the model gives each picture."""
        return model.predict(pictures).astype(str)

    def fit(self, new_method: Callable[[], Any], data: Data, dataset: Any = None) -> Any:
        return new_method().fit(data.pictures, data.targets)

    def score(self, model: Any, data: Data, dataset: Any = None) -> Scores:
        return self.measures(data.targets, model.predict(data.pictures), dataset)

    def run(self, job: Job) -> Outcome:
        import pandas as pd

        data = job.data
        pooled, folds = np.empty(len(data.labels), object), np.zeros(len(data.labels), int)
        splits = grouped_folds(data.labels, data.groups, job.dataset.folds, job.seed)
        for fold, tested in enumerate(splits, 1):
            pooled[tested], folds[tested] = self._unseen_answers(job.new_method, data, tested), fold
        answers, model = np.array(pooled.tolist()), self.fit(job.new_method, data)
        table = pd.DataFrame(dict(zip(self.columns, (data.names, folds, data.targets, answers), strict=True)))
        scores = {"test": self.measures(data.targets, answers, job.dataset)}
        figures = self.figures(model, data, answers) if job.illustrate else {}
        return Outcome(scores, model, figures, {"predictions": table})

    def train(self, new_method: Callable[[], Any], request: TrainRequest) -> tuple[Any, Scores]:
        method = replace(new_method(), classes=request.classes)
        data = self.read(method, request.inputs, request.classes, request.background)
        model = self.fit(lambda: method, data)
        tested = held_out(data.labels, data.groups, model.random_state)
        return model, {} if tested is None else self.held_out_scores(new_method, data, tested)

    def evaluate(self, model: Any, source: str, labels: Path | None, classes: tuple[str, ...]) -> Scores:
        return self.score(model, self._labelled(model, source, labels, classes))

    def held_out_scores(self, new_method: Callable[[], Any], data: Data, tested: np.ndarray) -> Scores:
        return self.measures(data.targets[tested], self._unseen_answers(new_method, data, tested), None)

    def inspect(self, model: Any, data: Data) -> Inspection:
        few = data.take(np.random.default_rng(0).permutation(len(data.labels)) < self.most_specimens)
        return (_FeatureInspection if hasattr(model, "filter_trees") else Inspection)(self, model, few)

    def specimens(self, model: Any, data: Data, team: str) -> Specimens:
        from gpvision.gp import Cases

        cases, classes = Cases.of(model.cutouts(data.pictures)), self.class_names(model)
        is_labelled = np.isin(data.labels, classes).all()
        targets = np.array([classes.index(label) for label in data.labels]) if is_labelled else None
        return Specimens(
            cases, targets, classes, lambda k: _shown(model, data.pictures[k]), data.names.tolist()
        )

    def filters(self, model: Any, picture: np.ndarray | None) -> list[tuple[str, FilterNode]]:
        return model.filter_trees(picture) if hasattr(model, "filter_trees") else []

    def _labelled(self, model: Any, source: str, labels: Path | None, classes: Sequence[str] = ()) -> Data:
        """By default the model's own classes, of which a test set may lack some."""
        if labels is not None and labels.resolve() != Path(source).resolve():
            raise InputError(
                f"--labels {labels}: the names of the folders in {source} are the labels; leave it out"
            )
        present = [name for name in model.classes if Path(source, name).is_dir()]
        return self.read(model, [source], classes or present, ())

    def _unseen_answers(self, new_method: Callable[[], Any], data: Data, tested: np.ndarray) -> np.ndarray:
        """For the tested pictures, from a model that saw nothing of their groups."""
        training = data.take(~np.isin(data.groups, data.groups[tested]))
        return self.fit(new_method, training).predict(data.take(tested).pictures)


class _FeatureInspection(Inspection):
    """Of a model without teams. Its exhibits are some of its mistakes, and then other pictures."""

    task: WholePictureTask

    @cached_property
    def answers(self) -> np.ndarray:
        return self.task.answer_names(self.model, self.data.pictures)

    @cached_property
    def is_labelled(self) -> bool:
        return bool(np.isin(self.data.labels, self.task.class_names(self.model)).all())

    @cached_property
    def shown(self) -> list[int]:
        wrong = (self.answers != self.data.labels) & self.is_labelled
        mistakes = spread(np.flatnonzero(wrong).tolist(), SHOWN_PICTURES - 2)
        return [*mistakes, *spread(np.flatnonzero(~wrong).tolist(), SHOWN_PICTURES - len(mistakes))]

    def exhibits(self, team: str) -> Iterable[Exhibit]:
        return [
            Exhibit(str(self.data.names[k]), _shown(self.model, self.data.pictures[k])) for k in self.shown
        ]

    def assess_models(self, candidates: Sequence[Mapping[str, Any]]) -> list[Assessment]:
        labels, count = self.data.labels, len(self.answers)
        right = int(np.count_nonzero(self.answers == labels))
        answers = [
            ClassAnswer(str(self.answers[k]), str(labels[k]) if self.is_labelled else None)
            for k in self.shown
        ]
        scores = {"accuracy": right / count, "wrong answers": count - right}
        return [Assessment(scores, f"{count:,} picture{'s' * (count > 1)}", answers, self.is_labelled)]


def _shown(model: Any, picture: np.ndarray) -> np.ndarray:
    if picture.dtype == bool:
        return picture * np.uint8(255)
    return to_eight_bit(picture, getattr(model, "levels_", None))


def sheet_of_mistakes(
    pictures: Sequence[np.ndarray], wrong: np.ndarray, caption: Callable[[int], str], rows: int, columns: int
) -> dict[str, Any]:
    """An even sample of the pictures that are `wrong`, by its title, or nothing if none is."""
    mistakes = np.flatnonzero(wrong)
    if not len(mistakes):
        return {}
    shown = mistakes[:: -(-len(mistakes) // (rows * columns))]
    tiles = [pictures[k] * np.uint8(255) if pictures[k].dtype == bool else pictures[k] for k in shown]
    sheet = contact_sheet(tiles, list(map(caption, shown)), columns=columns)
    return {f"{len(shown)} of the {len(mistakes)} mistakes": sheet}
