"""Find plugins by name. Each is imported only when it is used, so a broken one fails only then.

The entry point groups are `gpvision.tasks`, `gpvision.benchmarks`, and, to add to another package's task,
`gpvision.methods` and `gpvision.datasets` with names of the form `task.name`.
"""

from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

from gpvision.errors import InputError, unknown
from gpvision.harness.contracts import Dataset, Method, Task

# It stands in model files, but takes no experiments, and so is not listed with the tasks.
_ESTIMATORS = {"estimators": "gpvision.harness.estimator_task:EstimatorTask"}


@cache
def installed(group: str) -> dict[str, str]:
    """Names to "module:object"."""
    return {entry.name: entry.value for entry in sorted(entry_points(group=f"gpvision.{group}"))}


def load(kind: str, name: str, choices: dict[str, str]) -> Any:
    if name not in choices:
        raise unknown(kind, name, choices)
    try:
        return resolve_name(choices[name])
    except ImportError as error:
        raise InputError(f"the {kind} {name!r} cannot be imported: {error}") from error


@cache
def task(name: str) -> Task:
    return load("task", name, _ESTIMATORS if name in _ESTIMATORS else installed("tasks"))()


def offered(task_name: str, group: str) -> dict[str, str]:
    """A task's "methods" or "datasets": its own, then those that other packages add."""
    added = {name.partition(".")[::2]: target for name, target in installed(group).items()}
    return {
        **getattr(task(task_name), group),
        **{name: to for (of, name), to in added.items() if of == task_name},
    }


def method_class(task_name: str, name: str) -> type[Method]:
    return load(f"{task_name} method", name, offered(task_name, "methods"))


def dataset_class(task_name: str, kind: str | None = None) -> type[Dataset]:
    kinds = offered(task_name, "datasets")
    return load(f"{task_name} dataset kind", kind or next(iter(kinds)), kinds)


def registration_of(method: Method) -> tuple[str, str]:
    """The task and the name under which a method's class is registered."""
    module, tasks = type(method).__module__, installed("tasks")
    if module.startswith("gpvision.gp."):
        tasks = _ESTIMATORS
    # Its own package's task goes first, so that the others need not be imported.
    for task_name in sorted(
        tasks, key=lambda name: not tasks[name].startswith(module.rpartition(".")[0] + ".")
    ):
        for name, target in offered(task_name, "methods").items():
            if target == f"{module}:{type(method).__qualname__}":
                return task_name, name
    raise InputError(f"{type(method).__name__} is not a registered method, so a model file cannot name it")
