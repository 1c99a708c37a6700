"""An experiment: datasets × methods × sweeps × seeds, validated before anything runs."""

import json
import math
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from gpvision.errors import InputError, MissingDataError, unknown
from gpvision.harness import registry
from gpvision.harness.contracts import Dataset, Method, Task
from gpvision.harness.documents import parse_overrides, read_yaml, set_key
from gpvision.harness.paths import PathSearch, with_paths
from gpvision.settings import Settings

MAX_JOBS = 100_000
# Names become folders, on any system.
_NAME = re.compile(r"\w([\w .+=@-]{0,150}[\w+-])?")
Entries = Annotated[dict[str, dict[str, Any] | None], Field(min_length=1)]


class ConfigFile(Settings):
    task: str
    """A task that `gpvision list` shows."""
    datasets: Entries
    """Names to settings. `kind` picks one of the task's dataset kinds; `test` names a test part."""
    methods: Entries
    """Names to settings. `method` picks the method if the name is not one; `only_on` lists datasets."""
    seeds: Any = 1
    """A count, which means 0, 1, …, or a list."""
    title: str = ""
    """The report's heading."""
    notes: str = ""
    """Text that the report shows above its tables."""


@dataclass(frozen=True)
class DatasetEntry:
    name: str
    kind: str | None
    settings: Dataset
    # Each file or folder that the settings name, to what the config has for it.
    paths: dict[Path, Path]
    # What to score on, where the task is not to split the data itself.
    test: "DatasetEntry | None" = None

    def document(self) -> dict[str, Any]:
        kind = {"kind": self.kind} if self.kind else {}
        test = {"test": self.test.settings.settings()} if self.test else {}
        return kind | self.settings.settings() | test


@dataclass(frozen=True)
class Variant:
    """A method with one value for each swept parameter."""

    name: str
    method: str
    settings: Method
    paths: dict[Path, Path]
    only_on: tuple[str, ...]

    def new(self, seed: int) -> Method:
        return replace(self.settings, random_state=seed)

    def parameters(self) -> dict[str, Any]:
        return {key: value for key, value in self.settings.settings().items() if key != "random_state"}


@dataclass(frozen=True)
class Config:
    task: str
    datasets: dict[str, DatasetEntry]
    variants: dict[str, Variant]
    seeds: tuple[int, ...]
    title: str
    notes: str
    # The datasets that were left out for want of their files.
    missing: tuple[str, ...]
    # The file that it was read from.
    source: Path | None

    def jobs(self) -> list[tuple[str, str, int]]:
        """Dataset, variant and seed. One dataset's jobs are adjacent, so that it is loaded once."""
        return [
            (dataset.name, variant.name, seed)
            for dataset, seed, variant in product(self.datasets.values(), self.seeds, self.variants.values())
            if dataset.settings.train and (not variant.only_on or unswept(dataset.name) in variant.only_on)
        ]

    def parts(self) -> list[DatasetEntry]:
        """The datasets and their test parts."""
        return [part for entry in self.datasets.values() for part in (entry, entry.test) if part]

    def paths(self) -> list[Path]:
        entries: list[DatasetEntry | Variant] = [*self.parts(), *self.variants.values()]
        return list(dict.fromkeys(path for entry in entries for path in entry.paths))

    def document(self) -> dict[str, Any]:
        """A config that runs the same jobs, with every default and sweep written out."""
        datasets = {name: entry.document() for name, entry in self.datasets.items()}
        methods = {
            name: {"method": variant.method, "only_on": list(variant.only_on)} | variant.parameters()
            for name, variant in self.variants.items()
        }
        header = {"task": self.task, "title": self.title, "notes": self.notes, "seeds": list(self.seeds)}
        return header | {"datasets": datasets, "methods": methods}


def unswept(name: str) -> str:
    """The name in the config, without what a sweep added."""
    return name.partition("@")[0]


def load_config(
    source: str | Path | Mapping[str, Any],
    overrides: Iterable[str] | Mapping[str, Any] = (),
    *,
    without_missing_data: bool = False,
) -> Config:
    """From a YAML file or a mapping. Each override sets one dotted key."""
    path = None if isinstance(source, Mapping) else Path(source)
    document = _with_names(source) if isinstance(source, Mapping) else read_yaml(Path(source))
    try:
        for key, value in parse_overrides(overrides).items():
            set_key(document, key, value)
        return _resolve(ConfigFile.parse(document), path, without_missing_data)
    except InputError as error:
        raise type(error)(f"{path or 'config'}: {error}") from None


def _with_names(config: Mapping[str, Any]) -> dict[str, Any]:
    """Plain values, with each class of a task, dataset or method replaced by its registered name."""
    task = registry.name_of(config.get("task"))

    def plain(value: Any) -> str:
        return registry.name_of(value, task) if isinstance(value, type) else str(value)

    document = {**config, "task": task} if task else dict(config)
    for section, key in (("datasets", "kind"), ("methods", "method")):
        if isinstance(entries := config.get(section), Mapping):
            document[section] = {
                name: {key: each} if isinstance(each, type) else each for name, each in entries.items()
            }
    return json.loads(json.dumps(document, default=plain))


def parse_dataset(task: str, name: str, values: Mapping[str, Any], where: str, base: Path) -> DatasetEntry:
    """`kind` and `test` are the harness's keys, unless the dataset has a field `test` of its own."""
    values, search = dict(values), PathSearch(base)
    kind = values.pop("kind", None)
    dataset = registry.dataset_class(task, kind and str(kind))
    test = None if "test" in {field.name for field in fields(dataset)} else values.pop("test", None)
    entry = DatasetEntry(name, kind, dataset.parse(values, where, search), search.found)
    if test is None:
        return entry
    where, search = f"{where}.test", PathSearch(base)
    hooks, own = type(registry.task(task)), entry.settings.settings()
    if hooks.fit is Task.fit or hooks.score is Task.score:
        raise InputError(f"{where}: the {task} task has no `fit` and `score`, and so makes its own split")
    if entry.settings.transfer:
        raise InputError(f"{where}: a dataset with a test part cannot have `transfer`; leave one out")
    changes = test if isinstance(test, dict) else {"path": test}
    # Other footage with the training part's labels would be scored wrongly, and without a sign.
    files = {key for key in values if with_paths(own[key], dict.fromkeys(entry.paths, "")) != own[key]}
    if files & changes.keys() and (unsaid := sorted(files - {*changes, *dataset.shared_paths})):
        example = ", ".join(f"{key}: ..." for key in sorted(files))
        raise InputError(f"{where}: name its {' and '.join(unsaid)} too, as in test: {{{example}}}")
    part = dataset.parse(values | changes, where, search)
    if part.settings() == own:
        raise InputError(f"{where}: it is the same as the training part; name other data")
    return replace(entry, test=DatasetEntry(f"{name}/test", kind, part, search.found))


def parse_method(
    task: str, method: str, values: Mapping[str, Any], where: str, search: PathSearch | None = None
) -> Method:
    if "random_state" in values:
        raise InputError(f"{where}: random_state comes from `seeds` or --seed; leave it out")
    return registry.method_class(task, method).parse(values, where, search)


def _resolve(file: ConfigFile, source: Path | None, without_missing_data: bool) -> Config:
    path = source or Path()
    datasets, missing = _datasets(file, path.parent, without_missing_data)
    variants = {}
    for name, where, values in _entries("methods", file.methods):
        method, only_on = str(values.pop("method", unswept(name))), values.pop("only_on", [])
        only_on = tuple(map(str, only_on if isinstance(only_on, list) else [only_on]))
        for dataset in set(only_on) - set(map(unswept, file.datasets)):
            raise unknown("dataset under only_on", dataset, file.datasets)
        search = PathSearch(path.parent)
        unfitted = parse_method(file.task, method, values, where, search)
        variants[name] = Variant(name, method, unfitted, search.found, only_on)
    seeds = _seeds(file.seeds)
    if len(datasets) * len(variants) * len(seeds) > MAX_JOBS:
        raise InputError(f"datasets × methods × seeds may come to at most {MAX_JOBS:,} jobs")
    title = file.title or f"{file.task} {path.stem}".strip()
    config = Config(file.task, datasets, variants, seeds, title, file.notes, missing, source)
    if not config.jobs() and not missing:
        raise InputError("there is nothing to run, as `train` and `only_on` exclude every job")
    return config


def _datasets(file: ConfigFile, base: Path, lenient: bool) -> tuple[dict[str, DatasetEntry], tuple[str, ...]]:
    """Those that are there, and the names of those that are not."""
    datasets, missing = {}, []
    for name, where, values in _entries("datasets", file.datasets):
        try:
            datasets[name] = parse_dataset(file.task, name, values, where, base)
        except MissingDataError:
            if not lenient:
                raise
            missing.append(name)
    for entry in datasets.values():
        entry.settings.transfer = tuple(name for name in entry.settings.transfer if name not in missing)
        for name in set(entry.settings.transfer) - datasets.keys():
            raise unknown("dataset under transfer", name, datasets)
    return datasets, tuple(missing)


def _seeds(seeds: Any) -> tuple[int, ...]:
    listed = list(range(seeds)) if type(seeds) is int and seeds <= MAX_JOBS else seeds
    whole = isinstance(listed, list) and all(type(seed) is int and 0 <= seed < 2**32 for seed in listed)
    if not whole or not listed or len(set(listed)) < len(listed):
        raise InputError(
            f"seeds: expected a count from 1 to {MAX_JOBS:,} or distinct whole numbers, not {seeds!r}"
        )
    return tuple(listed)


def _entries(
    section: str, entries: Mapping[str, dict[str, Any] | None]
) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each variant's name, its place in the config, and its values."""
    taken = set()
    for name, values in entries.items():
        where = f"{section}.{name}"
        if not _NAME.fullmatch(name):
            raise InputError(f"{where}: a name may have letters, digits, spaces and . + - _ only")
        sweeps = dict(_sweeps(values or {}, where))
        if math.prod(map(len, sweeps.values())) > MAX_JOBS:
            raise InputError(f"{where}: its sweeps make more than {MAX_JOBS:,} variants")
        for choices in product(*sweeps.values()):
            variant, chosen = name, json.loads(json.dumps(values or {}, default=str))
            for key, choice in zip(sweeps, choices, strict=True):
                set_key(chosen, key, choice)
                variant += f"@{key}={_label(choice)}"
            if variant.casefold() in taken:
                raise InputError(f"{where}: {variant} appears twice")
            taken.add(variant.casefold())
            yield variant, where, chosen


def _sweeps(values: Mapping[str, Any], where: str, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Dotted keys and their choices, sorted so that names do not depend on the order in the file."""
    for key, value in sorted(values.items()):
        if isinstance(value, dict) and "sweep" in value:
            if len(value) > 1 or not isinstance(value["sweep"], list) or not value["sweep"]:
                raise InputError(f"{where}.{prefix}{key}: write a sweep as {{sweep: [first, second, ...]}}")
            yield prefix + key, value["sweep"]
        elif isinstance(value, dict):
            yield from _sweeps(value, where, f"{prefix}{key}.")


def _label(choice: Any) -> str:
    text = choice if isinstance(choice, str) else json.dumps(choice, sort_keys=True, default=str)
    if re.fullmatch(r"[\w.+-]{0,23}\w", text):
        return text
    return "+".join([*re.findall(r"\w+", text[:24]), f"{zlib.crc32(text.encode()):08x}"])
