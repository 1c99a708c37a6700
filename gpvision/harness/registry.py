"""Find plugins by name. Each is imported only when it is used, so a broken one fails only then.

The entry point groups are `gpvision.tasks`, `gpvision.benchmarks`, and, to add to another package's task,
`gpvision.methods` and `gpvision.datasets` with names of the form `task.name`. `register` adds to the same tables.
"""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any, TypeVar

from gpvision.errors import InputError, unknown
from gpvision.harness.contracts import Dataset, Method, Task, resolved

Plugin = TypeVar("Plugin", bound=type)
Targets = Mapping[str, str | type]

_GROUPS = {Task: "tasks", Dataset: "datasets", Method: "methods"}
# It stands in model files, but takes no experiments, and so is not listed with the tasks.
_ESTIMATORS = {"estimators": "gpvision.harness.estimator_task:EstimatorTask"}


@cache
def installed(group: str) -> dict[str, str | type]:
    """Names to "module:object", or to the class that was registered."""
    return {entry.name: entry.value for entry in sorted(entry_points(group=f"gpvision.{group}"))}


def register(plugin: Plugin, name: str | None = None, *, task: str | None = None) -> Plugin:
    """Make a class of a script or a notebook known to this process, as an entry point would, and return it.

    Parameters
    ----------
    plugin : a subclass of `Task`, `Dataset` or `Method`. It replaces one that was registered under its name.
    name : what configs and model files call it; by default the class's own name.
    task : the name of the task that a dataset or a method is for.
    """
    group = next((each for base, each in _GROUPS.items() if base in getattr(plugin, "__mro__", ())), None)
    if group is None:
        raise InputError(f"{plugin!r} is not a subclass of Task, Dataset or Method")
    name = name or plugin.__name__
    if (group == "tasks") != (task is None):
        raise InputError(f"{name}: give `task` for a dataset or a method, and only for those")
    taken = (offered(task, group) if task else {**installed(group), **_ESTIMATORS}).get(name)
    if isinstance(taken, str):
        raise InputError(f"the name {name!r} belongs to {taken}; choose another")
    installed(group)[f"{task}.{name}" if task else name] = plugin
    return plugin


def name_of(plugin: Any, task_name: str | None = None) -> Any:
    """The name of a class that stands in a config, which is registered if it has none. A name stays as it is."""
    if not isinstance(plugin, type):
        return plugin
    known = installed("tasks")
    if task_name:
        known = offered(task_name, "datasets" if issubclass(plugin, Dataset) else "methods")
    return _name_in(known, plugin) or register(plugin, task=task_name).__name__


def registered(task_name: str) -> dict[tuple[str, str], type]:
    """What `register` was given for a task, by group and name, for another process to `adopt`."""
    return {
        (group, name): target
        for group in _GROUPS.values()
        for name, target in installed(group).items()
        if isinstance(target, type) and task_name in (name, name.partition(".")[0])
    }


def adopt(classes: Mapping[tuple[str, str], type]) -> None:
    for (group, name), plugin in classes.items():
        installed(group)[name] = plugin


def load(kind: str, name: str, choices: Targets) -> Any:
    if name not in choices:
        raise unknown(kind, name, choices)
    try:
        return resolved(choices[name])
    except ImportError as error:
        raise InputError(f"the {kind} {name!r} cannot be imported: {error}") from error


def task(name: str) -> Task:
    return _instance(load("task", name, _ESTIMATORS if name in _ESTIMATORS else installed("tasks")))


_instance: Callable[[type], Task] = cache(lambda kind: kind())


def offered(task_name: str, group: str) -> dict[str, str | type]:
    """A task's "methods" or "datasets": its own, then those that others add."""
    added = {name.partition(".")[::2]: target for name, target in installed(group).items()}
    return {
        **getattr(task(task_name), group),
        **{name: to for (of, name), to in added.items() if of == task_name},
    }


def method_class(task_name: str, name: str) -> type[Method]:
    return load(f"{task_name} method", name, offered(task_name, "methods"))


def dataset_class(task_name: str, kind: str | None = None) -> type[Dataset]:
    kinds = offered(task_name, "datasets")
    return load(f"{task_name} dataset kind", kind or next(iter(kinds), ""), kinds)


def registration_of(method: Method) -> tuple[str, str]:
    """The task and the name under which a method's class is registered."""
    kind = type(method)
    tasks: Targets = _ESTIMATORS if kind.__module__.startswith("gpvision.gp.") else installed("tasks")

    def nearness(name: str) -> int:
        packages = zip(_path_of(tasks[name]).split("."), kind.__module__.split("."), strict=False)
        return sum(theirs == ours for theirs, ours in packages)

    if added := _name_in(installed("methods"), kind):
        return added.partition(".")[::2]
    # Its own package's task goes first, so that the others need not be imported.
    for task_name in sorted(tasks, key=nearness, reverse=True):
        if name := _name_in(offered(task_name, "methods"), kind):
            return task_name, name
    raise InputError(
        f"{kind.__name__} is not a registered method, so a model file cannot name it; see gpvision.register"
    )


def task_of(method: Method) -> Task:
    return task(registration_of(method)[0])


def _name_in(targets: Targets, kind: type) -> str | None:
    return next((name for name, target in targets.items() if target in (kind, _path_of(kind))), None)


def _path_of(target: str | type) -> str:
    return target if isinstance(target, str) else f"{target.__module__}:{target.__qualname__}"
