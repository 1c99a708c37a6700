"""What `save`, `export` and `explorer` need to know of the engine's own estimators, which belong to no task."""

from pathlib import Path
from typing import Any, ClassVar, NamedTuple, NoReturn

import numpy as np

from gpvision.errors import InputError
from gpvision.gp import Cases
from gpvision.gp.export import c, python
from gpvision.harness.contracts import Specimens, Task

MOST_SPECIMENS = 2000


class Samples(NamedTuple):
    inputs: np.ndarray
    targets: np.ndarray | None
    # As the user knows them: a data frame's index, a spreadsheet's numbers, or an array's from 0.
    rows: Any


class EstimatorTask(Task):
    methods: ClassVar = {name: f"gpvision.gp.estimators:{name}" for name in ("GPClassifier", "GPRegressor")}

    def run(self, job: Any) -> NoReturn:
        raise self._lacks("run")

    def toy(self) -> NoReturn:
        raise self._lacks("run")

    def apply(self, *_arguments: Any, **_named: Any) -> NoReturn:
        raise InputError(
            "this model is a scikit-learn estimator; use `gpvision.load(MODEL).predict(X)` in Python"
        )

    evaluate = apply

    def data_to_explore(self, model: Any, source: Any, labels: Any) -> Samples | None:
        """`source` and `labels` are X and y. A table file serves as X if the model knows its columns' names."""
        if source is None:
            return None
        if isinstance(source, str):
            from gpvision.data.tables import read_table

            if (names := model.team_.language.names) is None or isinstance(labels, Path):
                raise InputError("give this model's cases in Python, as `on=X, labels=y`")
            table = read_table(source, names)
            return Samples(table.matrix(names), None, table.cells.index)
        rows = source.index if hasattr(source, "columns") else range(len(source))
        if hasattr(source, "columns") and hasattr(model, "feature_names_in_"):
            source = source[model.feature_names_in_]
        return Samples(np.asarray(source), None if labels is None else np.asarray(labels), rows)

    def specimens(self, model: Any, data: Samples, team: str) -> Specimens:
        rows = slice(None, None, 1 + len(data.inputs) // MOST_SPECIMENS)
        classes = getattr(model, "classes_", ())
        targets = None if data.targets is None else data.targets[rows]
        if len(classes) and targets is not None:
            if not np.isin(targets, classes).all():
                raise InputError(f"the labels must be among the model's classes, {model.classes_.tolist()}")
            targets = np.searchsorted(classes, targets)
        names = [f"row {k}" for k in data.rows[rows]]
        return Specimens(Cases.of(data.inputs[rows]), targets, tuple(map(str, classes)), names=names)

    def source_code(self, model: Any, target: str) -> str:
        code = {"python": python, "c": c}[target].module({"scores": model.team_})
        if not hasattr(model, "classes_"):
            return code
        classes = model.classes_.tolist()
        if target == "python":
            return f"{code}\n\nCLASSES = {classes!r}\n"
        return f"{code}\nconst char *const classes[] = {{{', '.join(c.string(str(each)) for each in classes)}}};\n"
