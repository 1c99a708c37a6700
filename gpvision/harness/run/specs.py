"""What a job is to do, and the key under which its result is kept."""

import copyreg
from collections.abc import Iterable, Mapping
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
from gpvision.harness.run.code import Definitions, require_unchanged_source, source_digest, units_of
from gpvision.harness.store.digests import checksum, digest, versions
from gpvision.settings import Settings

# A notebook's class travels to a worker with its fields, where "no default" must still be this very object.
copyreg.pickle(type(MISSING), lambda _: (resolve_name, ("dataclasses:MISSING",)))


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
    # The packages and plugins that it can reach, and what `code_of` gave for them.
    units: list[str]
    code: dict[str, str]
    # The classes that `register` was given, of which another process knows nothing.
    registered: Mapping[tuple[str, str], type]
    # A digest of everything that the result depends on.
    key: str

    @property
    def name(self) -> str:
        """Also the job's place below each of the run's folders."""
        return f"{self.datasets[0].name}/{self.variant.name}/{self.seed}"

    @property
    def checkpoints(self) -> Path:
        return self.folder / "checkpoints" / f"{self.name}-{self.key}"

    def require_same_code(self) -> None:
        """In a worker, which may be on another machine, or have started after an edit."""
        code = code_of(self.units)
        if differing := [name for name, own in code.items() if own != self.code.get(name)]:
            raise InputError(f"the worker has another {', '.join(differing)} than the run began with")


def plan_jobs(config: Config, checksums: Mapping[Path, str], folder: Path) -> list[JobSpec]:
    def by_content(settings: dict[str, Any]) -> Any:
        """Data that moves to another folder is still the same data."""
        return with_paths(settings, {path: f"{path.name} {each}" for path, each in checksums.items()})

    registered = registry.registered(config.task)
    reach_of = cache(_reach_of)
    check_once = cache(require_unchanged_source)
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
        classes = type(registry.task(config.task)), *(type(entry.settings) for entry in entries)
        # A model file may be of any task.
        reads_model = any(path.suffix == ".gpv" for entry in entries for path in entry.paths)
        units, definitions = reach_of(classes, reads_model)
        for unit in units:
            check_once(unit)
        code, first = code_of(units), seed == config.seeds[0]
        key = digest([code, definitions, digests, methods[method], seed])
        specs.append(
            JobSpec(
                config.task,
                datasets,
                variant,
                seed,
                first,
                folder,
                checksums,
                digests,
                units,
                code,
                registered,
                key,
            )
        )
    return specs


def code_of(units: Iterable[str]) -> dict[str, str]:
    """The versions, and a digest of each unit's source, that this process would run a job with."""
    return versions() | {f"{unit} source": source_digest(unit) for unit in units}


def _reach_of(classes: tuple[type, ...], any_plugin: bool) -> tuple[list[str], str]:
    """The units that those classes can reach, and a digest of what a script or a notebook defines of them."""
    definitions = Definitions(classes)
    bases = {
        base.__module__ for kind in classes for base in kind.__mro__ if issubclass(base, Task | Settings)
    }
    # The top level has names from several plugins.
    any_plugin |= "gpvision" in definitions.modules
    return units_of((bases | definitions.modules) - {"__main__"}, any_plugin), definitions.digest
