"""What a plugin provides: datasets, methods and a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np

from gpvision.errors import InputError
from gpvision.harness.requests import ApplyRequest, TrainRequest
from gpvision.settings import Natural, Settings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from gpvision.gp import Cases, Team
    from gpvision.harness.store.reading import Run
    from gpvision.vision.pool import Pool

Scores = dict[str, float]
# What a task's datasets load, and the class that its methods share.
Data = TypeVar("Data")
Model = TypeVar("Model", bound="Method")


class Dataset(Settings, ABC):
    """Turns files into samples. Subclass it, declare each path as a `DataPath` field, and write `load`."""

    # Path fields that hold no samples or labels, and so also serve a `test` part.
    shared_paths: ClassVar[tuple[str, ...]] = ()

    transfer: tuple[str, ...] = ()
    """Other datasets of the config on which this one's models are scored too, if the task does that."""
    train: bool = True
    """False for a dataset that is there only to be named under `transfer`."""

    @abstractmethod
    def load(self) -> Any:
        """The samples. Jobs share the result, so they must not change it."""

    def also_reads(self) -> list[Path]:
        """Files outside its `DataPath`s that `load` may find by itself. A change to them is a change of data."""
        return []


class Method(Settings, ABC):
    """Learns and predicts. Subclass it, declare its parameters as fields, and write `fit` and `predict`.

    It may add `partial_fit`, `fit_resample` or `stream`. To be saved, it lists its attributes in `learnt`, or
    has its own `state` and `restore`.
    """

    # False for an outside method that is there only for comparison.
    saved: ClassVar[bool] = True
    # The parameters that `apply --set` may change after fitting.
    adjustable: ClassVar[tuple[str, ...]] = ()
    # Attributes that the default `state` saves, without their final underscore. A subclass lists only its own.
    learnt: ClassVar[tuple[str, ...]] = ()

    random_state: Natural = 0
    """The seed; the harness sets it."""

    @abstractmethod
    def fit(self, *training: Any, **options: Any) -> Self:
        """Learn from what the task provides."""

    @abstractmethod
    def predict(self, inputs: Any, /) -> Any:
        """Answer without labels."""

    def state(self) -> dict[str, Any]:
        """All that was learnt: JSON values, numeric arrays and `Team`s, nested in dicts and lists."""
        return {name: getattr(self, f"{name}_") for name in self._all_learnt()}

    def restore(self, state: dict[str, Any]) -> Self:
        """Take back what `state` gave."""
        vars(self).update({f"{name}_": state[name] for name in self._all_learnt()})
        return self

    def other_evolutions(self) -> list[np.ndarray]:
        """The `Evolution.statistics` of each evolved program that is in no team, for a run's history."""
        return []

    def _all_learnt(self) -> list[str]:
        return [name for kind in reversed(type(self).__mro__) for name in vars(kind).get("learnt", ())]

    def verify(self) -> None:
        """Raise any error if what was restored does not fit together. Loading then refuses the file."""


@dataclass(frozen=True)
class Job:
    """One method on one dataset with one seed, as `Task.run` receives it.

    Parameters
    ----------
    dataset, data : the `Dataset`, and what its `load` gave.
    new_method : makes an unfitted method with the job's settings and seed.
    seed : for the task's own random choices, such as a split.
    illustrate : whether the report will show this job's figures. If not, there is no need to draw them.
    transfer : the data of the other datasets on which the model is to be scored, by name.
    """

    dataset: Any
    data: Any
    new_method: Callable[[], Any]
    seed: int
    illustrate: bool = False
    transfer: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    """What `Task.run` returns.

    Parameters
    ----------
    scores : for each split, such as "test", its metrics by name.
    model : the fitted method to save.
    figures : matplotlib figures or BGR pictures for the report, by caption.
    tables : DataFrames to keep in the run's folder, by title.
    """

    scores: dict[str, Scores]
    model: Method | None = None
    figures: Mapping[str, "Figure | np.ndarray"] = field(default_factory=dict)
    tables: dict[str, "pd.DataFrame"] = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    """A part of the report that looks across jobs."""

    title: str
    text: str = ""
    table: "pd.DataFrame | None" = None
    figure: "Figure | np.ndarray | None" = None


class Toy(NamedTuple):
    """Tiny data for the test that every method must pass: `fit(*training)`, then `predict(inputs)`.

    Parameters
    ----------
    training, inputs : the arguments of those calls.
    settings : parameters that make a method quick. Each method gets those that it has.
    """

    training: tuple[Any, ...]
    inputs: Any
    settings: Mapping[str, Any] = {}


class Meaning(NamedTuple):
    """What an input is: a few words that stand for it in trees and formulas, and a sentence that says more."""

    label: str
    detail: str = ""


@dataclass(frozen=True)
class StageDescription:
    """One step from a model's input to its answer, for the explorer."""

    title: str
    text: str = ""
    # The titles of the stages whose results it uses.
    reads: tuple[str, ...] = ()
    # The place of its team in the model's state, if it has one. The fields below are about that team.
    team: str | None = None
    # What it gives a score to.
    case: str = "case"
    # By the names that its trees use.
    inputs: Mapping[str, Meaning] = field(default_factory=dict)
    # The rising scores at which the model acts differently, and what it does below, between and above them.
    thresholds: tuple[float, ...] = ()
    outcomes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Specimens:
    """Cases as one of a model's teams sees them, for the explorer.

    With `classes`, `targets` holds indices into it; otherwise real values, or None if they are not known.
    """

    cases: "Cases"
    targets: np.ndarray | None = None
    classes: tuple[str, ...] = ()
    # A grey or BGR picture of the case at an index, where that shows more than the case's first plane.
    picture_of: Callable[[int], np.ndarray] | None = None
    # Where the user finds each case, such as "row 12", and its values as the user wrote them.
    names: Sequence[str] = ()
    columns: Mapping[str, Any] = field(default_factory=dict)
    # The model's answers from a team's scores on all the cases, where a threshold alone does not give them.
    answers_of: Callable[[np.ndarray], np.ndarray] | None = None


@dataclass(frozen=True)
class Exhibit:
    """A frame for the explorer. `marked` may show the model's answer on it, in the colours that `legend` explains.

    For heat maps it needs `cases`: one for each cell of a `grid` of (rows, columns), row by row, which covers
    the `box` of x, y, width and height, or else the whole picture.
    """

    caption: str
    picture: np.ndarray
    marked: np.ndarray | None = None
    legend: str = ""
    cases: "Cases | None" = None
    grid: tuple[int, int] = (0, 0)
    box: tuple[float, float, float, float] | None = None


class MaskAnswer(NamedTuple):
    """`truth` is a mask of labels, of any size. `found` is the model's mask of that size, after `np.packbits`."""

    found: np.ndarray
    truth: np.ndarray


class BoxAnswer(NamedTuple):
    """Rows of x, y, width and height."""

    hits: np.ndarray
    misses: np.ndarray
    false_alarms: np.ndarray


class ClassAnswer(NamedTuple):
    answer: str
    truth: str | None


@dataclass(frozen=True)
class Assessment:
    """How well a model does: its `scores`, the main one first, and its answer on each exhibit."""

    scores: Scores
    # What the scores are of, such as "every pixel of 12 frames".
    basis: str
    answers: Sequence[MaskAnswer | BoxAnswer | ClassAnswer]
    # If not, the saved model's answers stand in for the truth.
    labelled: bool = True
    # Whether one team's answers are judged, and the later stages are left out.
    team_alone: bool = False
    # What a reader should know before taking another model or program for these scores.
    caveat: str = ""


class Inspection:
    """A model at work on a loaded dataset. A task subclasses it to share work, or to judge whole frames."""

    # How many of the front's models are worth the time that assessing one takes.
    most_models: ClassVar[int] = 16
    # What the page calls the data that the task supplies when the user has none.
    example: ClassVar[str] = "a generated example"

    def __init__(self, task: "Task", model: Any, data: Any) -> None:
        self.task, self.model, self.data = task, model, data

    def specimens(self, team: str) -> Specimens:
        return self.task.specimens(self.model, self.data, team)

    def exhibits(self, team: str) -> Iterable[Exhibit]:
        """The same pictures for every team. A model without teams is asked with an empty name."""
        return self.task.exhibits(self.model, self.data, team)

    def assess_models(self, candidates: Sequence[Mapping[str, "Team"]]) -> list[Assessment] | None:
        """One for each set of teams, of which the first is the model's own. None leaves it to the specimens."""
        return None

    def assess_teams(self, team: str, candidates: Sequence["Team"]) -> list[Assessment] | None:
        """The same, with each candidate in the place of that one team."""
        return None


@dataclass(frozen=True)
class FilterNode:
    """A node of a program that works on whole planes, for the explorer.

    `values` is what the node gives on one picture: a plane, a vector of features, or None, as for a size.
    `meaning` says the same in words.
    """

    label: str
    values: np.ndarray | None = None
    children: tuple["FilterNode", ...] = ()
    meaning: str = ""

    def walk(self) -> Iterator["FilterNode"]:
        """This node and all below it, each before its children."""
        yield self
        for child in self.children:
            yield from child.walk()

    def __str__(self) -> str:
        return f"{self.label}({', '.join(map(str, self.children))})" if self.children else self.label


def resolved(target: str | type) -> Any:
    """A class, given as itself or as "module:Class"."""
    return resolve_name(target) if isinstance(target, str) else target


class Task(ABC, Generic[Data, Model]):
    """Splits the data and scores the methods.

    Subclass it, name its `datasets` and `methods`, and write `run` and `toy`.
    """

    # Names to classes, or to "module:Class" to import each only when used. The first kind is the default.
    datasets: ClassVar[Mapping[str, str | type[Dataset]]] = {}
    methods: ClassVar[Mapping[str, str | type[Method]]] = {}
    # By the format of a model file, the present name of each method that had another in such files.
    renamed: ClassVar[Mapping[int, Mapping[str, str]]] = {}
    # The method that `gpvision train` fits.
    recommended: ClassVar[str] = "best"
    # The optional fields of TrainRequest and ApplyRequest that this task honours; the others are refused.
    options: ClassVar[tuple[str, ...]] = ()
    # Whether `train` logs the program itself, so that the command need not print it.
    logs_program: ClassVar[bool] = False
    # The config that `gpvision init` writes.
    starter: ClassVar[str] = ""

    @abstractmethod
    def run(self, job: Job) -> Outcome:
        """Split the data, fit new methods, and score their answers."""

    @abstractmethod
    def toy(self) -> Toy:
        """The same tiny data on every call."""

    def fit(self, new_method: Callable[[], Model], data: Data, dataset: Any) -> Model:
        """Learn from all of `data`, which `dataset` loaded.

        For a dataset that names its own `test` part, this and `score` are called in the place of `run`.
        """
        raise NotImplementedError

    def score(self, model: Model, data: Data, dataset: Any) -> Scores:
        """Score a model on all of `data`, which `dataset` loaded."""
        raise NotImplementedError

    def report(self, run: "Run") -> Iterable[Section]:
        """What to add to the report, beyond its table, learning curves and the jobs' figures."""
        return ()

    def train(self, new_method: Callable[[], Model], request: TrainRequest) -> tuple[Model, Scores]:
        """A model that learnt from all of a user's labels, and the scores of one that had a part held out."""
        raise self._lacks("train")

    def refuse_other_tasks_inputs(self, inputs: tuple[str, ...]) -> None:
        """Called by `train` when the user named no task, and this one is assumed."""

    def apply(self, model: Model, request: ApplyRequest) -> None:
        """Run a model on a user's files, and write what the request names."""
        raise self._lacks("apply")

    def evaluate(self, model: Model, source: str, labels: Path | None, classes: tuple[str, ...]) -> Scores:
        """Score a model on a user's labelled files."""
        raise self._lacks("evaluate")

    def pool(self, method: Model, source: str) -> "Pool":
        """A user's pictures for `gpvision label`, from which copies of the unfitted `method` will learn."""
        raise self._lacks("label")

    def describe(self, model: Model) -> Iterable[StageDescription]:
        """The model's stages in order, in plain words; by default from its own `describe`, if it has one."""
        return getattr(model, "describe", tuple)()

    def inspect(self, model: Model, data: Data) -> Inspection:
        """By default it asks `specimens` and `exhibits`."""
        return Inspection(self, model, data)

    def specimens(self, model: Model, data: Data, team: str) -> Specimens:
        """At most a few thousand cases of a loaded dataset, for the team at that place in the model's state."""
        raise self._lacks("explore")

    def exhibits(self, model: Model, data: Data, team: str) -> Iterable[Exhibit]:
        """About a dozen frames of a loaded dataset, for the explorer's heat maps and its slider."""
        return ()

    def filters(self, model: Model, picture: np.ndarray | None) -> Iterable[tuple[str, FilterNode]]:
        """A title and the root of each evolved filter program, at work on an exhibit's picture, if any."""
        return ()

    def data_to_explore(self, model: Model, source: str | None, labels: Path | None) -> Data | None:
        """What `inspect` takes, from `--on` and `--labels`; without them, an example or None."""
        if source is None:
            return None
        if labels is not None:
            raise InputError("this task reads the labels from the input itself; leave out --labels")
        return resolved(next(iter(self.datasets.values()))).parse({"path": source}, "--on").load()

    def source_code(self, model: Model, target: str) -> str | None:
        """The whole path from input to answer as "python" or "c", or None to export the teams alone."""
        return None

    def export_note(self, model: Model) -> str:
        """What an export of the teams alone leaves out, to be said at the end of the file."""
        return ""

    def _lacks(self, command: str) -> InputError:
        return InputError(f"{type(self).__name__} does not offer `gpvision {command}`")
