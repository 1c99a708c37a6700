"""The prototypes task, as the harness and the commands see it."""

import logging
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from gpvision.data.tables import Table, folded, read_table, write_table
from gpvision.errors import InputError
from gpvision.harness.contracts import Job, Method, Outcome, Scores, Section, Specimens, Task, Toy
from gpvision.harness.requests import ApplyRequest, TrainRequest
from gpvision.harness.store.reading import Run
from gpvision.harness.table_task import MOST_SPECIMENS, columns_named, row_names
from gpvision.plugins.prototypes import plots
from gpvision.plugins.prototypes.datasets import Stream
from gpvision.plugins.prototypes.protocols import deal_folds, follow_stream, prequential, score_folds
from gpvision.plugins.prototypes.rows import Rows, class_codes, labelled_rows, named_like, values_of

log = logging.getLogger(__name__)

HELD_OUT_FOLDS = 5
STREAM_STRETCHES = 40
STARTER = """\
task: prototypes
seeds: 3
datasets:
  mine:
    path: table.csv  # columns of numbers, and the class last
methods:
  all-1nn:
  random:
  w-objects:
  best: {keep: 0.1}
  gp:
"""


class PrototypesTask(Task[Rows, Any]):
    """Classify the rows of a table from a few weighted objects in place of the whole sample."""

    datasets: ClassVar = {
        "table": f"{__package__}.datasets:FoldedTable",
        "stream": f"{__package__}.datasets:Stream",
    }
    methods: ClassVar = {
        "best": f"{__package__}.methods.refined:RefinedPrototypes",
        "w-objects": f"{__package__}.w_objects:WObjects",
        "stolp": f"{__package__}.methods.stolp:Stolp",
        "fris-stolp": f"{__package__}.methods.stolp:FrisStolp",
        "random": f"{__package__}.reducer:RandomSubset",
        "gp": f"{__package__}.methods.evolved:Evolved",
        "gmdh": f"{__package__}.methods.gmdh:Gmdh",
        "all-1nn": f"{__package__}.methods.neighbours:NearestNeighbour",
        "knn": f"{__package__}.methods.neighbours:KNeighbours",
        "exponential": f"{__package__}.methods.neighbours:ExponentialNeighbours",
        "parzen": f"{__package__}.methods.neighbours:Parzen",
        "variable-parzen": f"{__package__}.methods.neighbours:VariableParzen",
        "potentials": f"{__package__}.methods.neighbours:Potentials",
        "temporal-w-objects": f"{__package__}.methods.temporal:TemporalWObjects",
        "window-knn": f"{__package__}.methods.streams:WindowNeighbours",
        "last-label": f"{__package__}.methods.streams:LastLabel",
    }
    options = ("labels", "csv")
    starter = STARTER

    def fit(self, new_method: Callable[[], Any], data: Rows, dataset: Any) -> Any:
        return new_method().fit(*data)

    def score(self, model: Any, data: Rows, dataset: Any) -> Scores:
        """On a stream, a copy of the model goes on learning each row after it has answered."""
        values = columns_named(data.values, _columns_of(model))
        truth = class_codes(data.labels, model.classes_)
        if isinstance(dataset, Stream):
            rows = Rows(values, np.where(truth < 0, data.labels, model.classes_[truth]))
            return {"accuracy": float(np.mean(prequential(deepcopy(model), rows)))}
        if unseen := sorted(set(data.labels[truth < 0])):
            log.warning(f"the model knows no class {', '.join(unseen[:10])}; such rows count as errors")
        answers = pd.Index(model.classes_).get_indexer(_predict(model, values))
        return {"accuracy": float((truth == answers).mean())}

    def run(self, job: Job) -> Outcome:
        return self._run_stream(job) if isinstance(job.dataset, Stream) else self._run_folds(job)

    def _run_folds(self, job: Job) -> Outcome:
        rows, count = job.data, job.dataset.folds
        folds = deal_folds(rows, count, job.seed)
        if folds.max() + 1 < count:
            raise InputError(f"{job.dataset.path} has too few distinct rows for {count} folds; lower `folds`")
        # This comes first, so that compiling the kernels does not count as a fold's time.
        model = job.new_method().fit(*rows)
        scores = score_folds(job.new_method, rows, [folds == fold for fold in range(count)])
        figures: dict[str, Any] = {}
        if job.illustrate and rows.values.shape[1] == 2:
            caption = "the boundary, and any kept objects sized by weight"
            figures[caption] = plots.boundary_figure(model, rows)
        return Outcome({"test": scores}, model, figures)

    def _run_stream(self, job: Job) -> Outcome:
        model = job.new_method()
        right = follow_stream(model, job.data, job.dataset.warm_up)
        kept = model.kept_
        scores = {"accuracy": right.mean(), "kept": kept / len(job.data.labels), "objects": kept}
        answers = pd.DataFrame({"row": right.index, "accuracy": right.to_numpy()})
        stretches = answers.groupby(np.arange(len(right)) * STREAM_STRETCHES // len(right))
        curve = stretches.agg({"row": "max", "accuracy": "mean"})
        return Outcome({"test": scores}, model, tables={"stream": curve})

    def report(self, run: Run) -> Iterable[Section]:
        return plots.sections(run)

    def toy(self) -> Toy:
        values = np.random.default_rng(0).normal(size=(150, 3))
        labels = np.array(["low", "middle", "high"])[np.digitize(values[:, 0] + values[:, 1], (-0.6, 0.6))]
        return Toy(
            (values[:120], labels[:120]), values[120:], {"population": 20, "generations": 2, "team_size": 2}
        )

    def data_to_explore(self, model: Any, source: str | None, labels: Path | None) -> Rows | None:
        return None if source is None else _rows_for(model, source, labels)

    def specimens(self, model: Any, data: Rows, team: str) -> Specimens:
        rows = data.take(slice(None, None, 1 + len(data.labels) // MOST_SPECIMENS))
        values, classes = rows.values[_columns_of(model)], tuple(map(str, model.classes_))
        codes = class_codes(rows.labels, classes)
        known = codes if codes.min() >= 0 else None
        return Specimens(
            model.cases_of(values), known, classes, None, row_names(values), values.to_dict("list")
        )

    def train(self, new_method: Callable[[], Any], request: TrainRequest) -> tuple[Method, Scores]:
        """`--labels` names the class column. A reducer's objects are also written as a table beside the model."""
        if len(request.inputs) > 1 or len(request.labels) > 1:
            raise InputError("train takes one table, and at most one --labels with its class column's name")
        rows = labelled_rows(read_table(request.inputs[0]), *map(str, request.labels))
        if len(set(rows.labels)) < 2:
            raise InputError(
                f"{request.inputs[0]}: every row has the class {rows.labels[0]}; training needs two"
            )
        model = new_method()
        kept = hasattr(model, "fit_resample") and request.guard.claim(request.out.with_suffix(".kept.csv"))
        model.fit(*rows)
        if kept:
            _write_objects(model, kept)
        held = deal_folds(rows, HELD_OUT_FOLDS, model.random_state) == HELD_OUT_FOLDS - 1
        if not held.any() or len(set(rows.labels[~held])) < 2:
            return model, {}
        return model, score_folds(new_method, rows, [held])

    def apply(self, model: Any, request: ApplyRequest) -> None:
        assert request.csv, "the harness refuses a request without an output"
        answered = []
        for source in request.inputs:
            table = _table_for(model, source)
            results = pd.DataFrame({"prediction": _predict(model, values_of(table, _columns_of(model)))})
            answered.append(
                table.beside(results.assign(source=source) if len(request.inputs) > 1 else results)
            )
        write_table(request.csv, pd.concat(answered))

    def evaluate(self, model: Any, source: str, labels: Path | None, classes: tuple[str, ...]) -> Scores:
        if classes:
            raise InputError("--classes does not apply to the prototypes task; leave it out")
        return self.score(model, _rows_for(model, source, labels), None)


def _columns_of(model: Any) -> Sequence[str]:
    """A model that was fitted to a plain array has the columns of a table without a header."""
    return list(getattr(model, "feature_names_in_", [f"x{k + 1}" for k in range(model.n_features_in_)]))


def _table_for(model: Any, source: str) -> Table:
    return named_like(read_table(source), _columns_of(model), model.classes_)


def _rows_for(model: Any, source: str, label: Path | None) -> Rows:
    return labelled_rows(_table_for(model, source), str(label) if label else None, _columns_of(model))


def _predict(model: Any, values: pd.DataFrame) -> np.ndarray:
    return model.predict(values if hasattr(model, "feature_names_in_") else values.to_numpy())


def _write_objects(model: Any, path: Path) -> None:
    table = pd.DataFrame(model.objects_.values, columns=model.feature_names_in_)
    for name, values in (("class", model.classes_[model.objects_.codes]), ("weight", model.weights_)):
        table.insert(table.shape[1], f"object_{name}" if name in map(folded, table) else name, values)
    write_table(path, table)
    log.info(f"wrote the {len(table):,} kept objects to {path}")
