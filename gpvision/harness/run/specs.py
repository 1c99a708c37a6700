"""What a job is to do, and the key under which its result is kept."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.harness.config.experiment import Config, DatasetEntry, Variant
from gpvision.harness.contracts import Task
from gpvision.harness.paths import with_paths
from gpvision.harness.run.digests import checksum, digest, require_unchanged_source, source_digest, versions
from gpvision.settings import Settings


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
    code: dict[str, str]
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
        code = code_of(self.task, (*self.datasets, self.variant))
        if differing := [name for name, own in code.items() if own != self.code.get(name)]:
            raise InputError(f"the worker has another {', '.join(differing)} than the run began with")


def plan_jobs(config: Config, checksums: Mapping[Path, str], folder: Path) -> list[JobSpec]:
    def by_content(settings: dict[str, Any]) -> Any:
        """Data that moves to another folder is still the same data."""
        return with_paths(settings, {path: f"{path.name} {each}" for path, each in checksums.items()})

    for package in _packages(config.task, [*config.datasets.values(), *config.variants.values()]):
        require_unchanged_source(package)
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
        code = code_of(config.task, (*datasets, variant))
        key, first = digest([code, digests, methods[method], seed]), seed == config.seeds[0]
        specs.append(
            JobSpec(config.task, datasets, variant, seed, first, folder, checksums, digests, code, key)
        )
    return specs


def code_of(task: str, entries: Iterable[DatasetEntry | Variant]) -> dict[str, str]:
    """The versions, and a digest of each package's source, that this process would run a job with."""
    return versions() | {f"{package} source": source_digest(package) for package in _packages(task, entries)}


def _packages(task: str, entries: Iterable[DatasetEntry | Variant]) -> list[str]:
    parts = registry.task(task), *(entry.settings for entry in entries)
    classes = {kind for part in parts for kind in type(part).__mro__ if issubclass(kind, Task | Settings)}
    return sorted({kind.__module__.partition(".")[0] for kind in classes})
