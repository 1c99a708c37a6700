"""What tasks share in which a YAML file scores a table's rows, and a formula can evolve to do the same."""

import logging
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from gpvision.arrays import require_array
from gpvision.data.tables import Table, TableFormat, read_table
from gpvision.errors import InputError
from gpvision.files import write_whole
from gpvision.gp import Cases, Team, TeamSettings, evolve_team
from gpvision.harness.contracts import (
    Job,
    Meaning,
    Method,
    Outcome,
    Scores,
    Section,
    Specimens,
    StageDescription,
)
from gpvision.harness.documents import read_settings
from gpvision.harness.report.figures import png_bytes
from gpvision.harness.requests import ApplyRequest, TrainRequest
from gpvision.harness.store.reading import Run
from gpvision.harness.table_task import MOST_SPECIMENS, TableTask, row_names
from gpvision.settings import Count, Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FOLDS = 5
FROM_RULES = "examples_from_rules"
_FROM_RULES_MEANS = (
    "were scored by the rules themselves. The rules are then right by construction, and the figures show "
    "only how well another method imitates them."
)

log = logging.getLogger(__name__)


class Examples(NamedTuple):
    rules: Any
    inputs: np.ndarray
    targets: np.ndarray
    from_rules: bool
    # The table that they were read from, if any.
    table: Table | None = None


class RowScorer(Method, TableFormat):
    """Gives one number a row. The fields of `TableFormat` say how `train` and `apply` read tables."""

    adjustable: ClassVar = tuple(field.name for field in fields(TableFormat))
    rules_class: ClassVar[type[Settings]]
    needs_examples: ClassVar[bool] = False

    def fit(self, rules: Any, inputs: Any = None, targets: Any = None) -> Self:
        self.rules_ = rules
        return self

    def state(self) -> dict[str, Any]:
        return super().state() | {"rules": self.rules_.settings()}

    def restore(self, state: dict[str, Any]) -> Self:
        self.rules_ = self.rules_class.parse(state["rules"])
        return super().restore(state)


class EvolvedScorer(RowScorer, TeamSettings):
    """Evolves a formula of `features`, and takes from the rules only which columns it reads and how."""

    learnt = ("team",)
    needs_examples: ClassVar = True

    round_cases: Count | None = 5000

    @abstractmethod
    def features(self, inputs: np.ndarray) -> dict[str, np.ndarray]:
        """The formula's variables by name, each of a size near 1."""

    def meanings(self) -> dict[str, Meaning]:
        """What each of `features` is, for the explorer."""
        return {}

    def cases(self, inputs: np.ndarray) -> Cases:
        return Cases.of(np.column_stack(list(self.features(inputs).values())))

    def fit(self, rules: Any, inputs: Any = None, targets: Any = None) -> Self:
        super().fit(rules)
        names = list(self.features(inputs))
        self.team_: Team = evolve_team(
            self.cases(inputs), targets, self, classify=False, names=names, seed=self.random_state
        )
        return self

    def predict(self, inputs: np.ndarray, /) -> np.ndarray:
        return self.answers(self.team_(self.cases(inputs), self.threads))

    def answers(self, scores: np.ndarray) -> np.ndarray:
        return scores[:, 0].astype(np.float64)

    def verify(self) -> None:
        require_array(self.team_.bias, 1)


class FormulaTask(TableTask[Examples, RowScorer]):
    recommended = "paper"
    options = ("csv", "pictures")

    @abstractmethod
    def columns(self, rules: Any) -> tuple[list[str], str]:
        """The names of the inputs, and of the target."""

    @abstractmethod
    def examples(self, rules: Any, table: Table | None) -> Examples:
        """The rules score the rows if the table has no targets."""

    @abstractmethod
    def measures(self, targets: np.ndarray, answers: np.ndarray) -> Scores: ...

    def fit(self, new_method: Callable[[], RowScorer], data: Examples, dataset: Any) -> RowScorer:
        return new_method().fit(data.rules, data.inputs, data.targets)

    def score(self, model: RowScorer, data: Examples, dataset: Any) -> Scores:
        marked = {} if dataset is None else {FROM_RULES: float(data.from_rules)}
        return self.measures(data.targets, model.predict(data.inputs)) | marked

    def run(self, job: Job) -> Outcome:
        model, scores = self._cross_validated(job.new_method, job.data)
        return Outcome({"test": scores}, model)

    def report(self, run: Run) -> Iterable[Section]:
        marked = run.metrics[(run.metrics.metric == FROM_RULES) & (run.metrics.value == 1)]
        if len(marked):
            datasets = ", ".join(marked.dataset.unique())
            yield Section("Where the examples come from", f"The examples of {datasets} {_FROM_RULES_MEANS}")

    def train(self, new_method: Callable[[], Any], request: TrainRequest) -> tuple[RowScorer, Scores]:
        documents = [name for name in request.inputs if Path(name).suffix.lower() in (".yaml", ".yml")]
        tables = [name for name in request.inputs if name not in documents]
        if len(documents) != 1 or len(tables) > 1:
            raise InputError(
                "give one .yaml file that describes the columns, and at most one table of examples"
            )
        model = new_method()
        rules = read_settings(model.rules_class, Path(documents[0]))
        if not tables and not model.needs_examples:
            return model.fit(rules), {}
        inputs, target = self.columns(rules)
        examples = self.examples(rules, read_table(tables[0], inputs, model) if tables else None)
        if examples.from_rules and not model.needs_examples:
            return model.fit(rules), {}
        if examples.from_rules:
            log.warning(f"no column {target!r} was given, so the examples {_FROM_RULES_MEANS}")
        return self._cross_validated(new_method, examples)

    def target_of(self, model: RowScorer) -> str:
        return self.columns(model.rules_)[1]

    def read(self, model: RowScorer, source: str, *, labelled: bool) -> Examples:
        inputs, target = self.columns(model.rules_)
        table = read_table(source, [*inputs, target] if labelled else inputs, model)
        return self.examples(model.rules_, table)

    def describe(self, model: Any) -> list[StageDescription]:
        text = f"Gives each row its {self.target_of(model)}."
        return [StageDescription("Formula", text, (), "team", "row", model.meanings())]

    def specimens(self, model: Any, data: Examples, team: str) -> Specimens:
        some, names = slice(MOST_SPECIMENS), self.columns(model.rules_)[0]
        if data.table is None:
            rows, columns = [], dict(zip(names, data.inputs[some].T, strict=True))
        else:
            rows = row_names(data.table.cells[some])
            columns = {name: data.table.column(name)[some].tolist() for name in names}
        cases = model.cases(data.inputs[some])
        return Specimens(cases, data.targets[some], names=rows, columns=columns, answers_of=model.answers)

    def _cross_validated(self, new_method: Callable[[], Any], examples: Examples) -> tuple[RowScorer, Scores]:
        """A fit on all the examples, and the scores of fits that each lacked one fold's."""
        rules, inputs, targets, from_rules, _ = examples
        if len(targets) < FOLDS:
            raise InputError(f"there are {len(targets)} examples; give at least {FOLDS}")
        model = new_method().fit(rules, inputs, targets)
        folds = np.random.default_rng(model.random_state).permutation(len(targets)) % FOLDS
        answers = np.empty(len(targets))
        for held_out in folds == np.arange(FOLDS)[:, None]:
            # A row's score may depend on the rows beside it, so all are scored together.
            fitted = new_method().fit(rules, inputs[~held_out], targets[~held_out])
            answers[held_out] = fitted.predict(inputs)[held_out]
        return model, self.measures(targets, answers) | {FROM_RULES: float(from_rules)}


def write_figures(request: ApplyRequest, figures: Mapping[str, "Figure"]) -> None:
    """None is written unless all may be."""
    assert request.pictures
    paths = [request.guard.claim(request.pictures / f"{name}.png") for name in figures]
    for path, figure in zip(paths, figures.values(), strict=True):
        write_whole(path, png_bytes(figure))
