"""What a job is to do, and the key under which its result is kept."""

import copyreg
from collections.abc import Mapping
from dataclasses import MISSING, dataclass
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.harness.config.experiment import Config, DatasetEntry, Variant
from gpvision.harness.contracts import Task
from gpvision.harness.paths import with_paths
from gpvision.harness.run.code import Definitions, code_of, require_unchanged_source, units_of
from gpvision.harness.store.digests import checksum, digest
from gpvision.settings import Settings

# A notebook's class travels to a worker with its fields, where "no default" must still be this very object.
copyreg.pickle(type(MISSING), lambda _: (resolve_name, ("dataclasses:MISSING",)))


@dataclass(frozen=True)
class Code:
    """What a job runs with."""

    # The packages and plugins that it can reach, and what `code_of` gave for them.
    units: list[str]
    versions: dict[str, str]
    # A digest of what a script or a notebook defines of its classes.
    definitions: str
    # The classes that `register` was given, of which another process knows nothing.
    registered: Mapping[tuple[str, str], type]

    def adopt(self) -> None:
        """In a worker, which may be on another machine, or have started after an edit."""
        registry.adopt(self.registered)
        if differing := [name for name, own in code_of(self.units).items() if own != self.versions.get(name)]:
            raise InputError(f"the worker has another {', '.join(differing)} than the run began with")


@dataclass(frozen=True, eq=False)
class JobSpec:
    task: str
    # The job's own dataset, and then its test part or those that it transfers to.
    datasets: tuple[DatasetEntry, ...]
    variant: Variant
    seed: int
    illustrate: bool
    # The run's folder.
    folder: Path
    checksums: Mapping[Path, str]
    # Each dataset's digest, over its settings and its files.
    digests: dict[str, str]
    code: Code
    # A digest of everything that the result depends on.
    key: str

    @property
    def name(self) -> str:
        """Also the job's place below each of the run's folders."""
        return f"{self.datasets[0].name}/{self.variant.name}/{self.seed}"

    @property
    def checkpoints(self) -> Path:
        return self.folder / "checkpoints" / f"{self.name}-{self.key}"


def plan_jobs(config: Config, checksums: Mapping[Path, str], folder: Path) -> list[JobSpec]:
    def by_content(settings: dict[str, Any]) -> Any:
        """Data that moves to another folder is still the same data."""
        return with_paths(settings, {path: f"{path.name} {each}" for path, each in checksums.items()})

    code_for, check_once = cache(_code_for), cache(require_unchanged_source)
    data = {}
    for entry in config.parts():
        nearby = list(map(checksum, entry.settings.also_reads()))
        data[entry.name] = digest([config.task, entry.kind, by_content(entry.settings.settings()), nearby])
    methods = {name: [each.method, by_content(each.parameters())] for name, each in config.variants.items()}
    specs = []
    for dataset, method, seed in config.jobs():
        own, variant = config.datasets[dataset], config.variants[method]
        others = [own.test] if own.test else [config.datasets[name] for name in own.settings.transfer]
        datasets = own, *others
        digests = {entry.name: data[entry.name] for entry in datasets}
        entries: list[DatasetEntry | Variant] = [*datasets, variant]
        # A model file may be of any task.
        reads_model = any(path.suffix == ".gpv" for entry in entries for path in entry.paths)
        code = code_for(config.task, tuple(type(entry.settings) for entry in entries), reads_model)
        for unit in code.units:
            check_once(unit)
        key = digest([code.versions, code.definitions, digests, methods[method], seed])
        first = seed == config.seeds[0]
        specs.append(
            JobSpec(config.task, datasets, variant, seed, first, folder, checksums, digests, code, key)
        )
    return specs


def _code_for(task: str, settings: tuple[type, ...], any_plugin: bool) -> Code:
    """What a task can reach with those classes of datasets and methods."""
    classes = type(registry.task(task)), *settings
    definitions = Definitions(classes)
    bases = {
        base.__module__ for kind in classes for base in kind.__mro__ if issubclass(base, Task | Settings)
    }
    # The top level has names from several plugins.
    any_plugin |= "gpvision" in definitions.modules
    units = units_of((bases | definitions.modules) - {"__main__"}, any_plugin)
    return Code(units, code_of(units), definitions.digest, registry.registered(task))
