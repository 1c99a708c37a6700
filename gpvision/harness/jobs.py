"""One job, from its description to the bytes of its files. It touches no run folder, so it can run anywhere."""

import hashlib
import json
import sys
import time
import traceback
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from gpvision import __version__
from gpvision.data.tables import csv_bytes
from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.harness.config import Config, DatasetEntry, Variant
from gpvision.harness.contracts import Job, Method, Outcome, Scores
from gpvision.harness.figures import png_bytes
from gpvision.harness.models import model_bytes, teams_of
from gpvision.harness.paths import checksum


@dataclass(frozen=True)
class JobSpec:
    task: str
    dataset: DatasetEntry
    transfer: tuple[DatasetEntry, ...]
    variant: Variant
    seed: int
    illustrate: bool
    # Each dataset's digest, over its settings and its files.
    digests: dict[str, str]

    @property
    def name(self) -> str:
        """Also the job's place below each of the run's folders."""
        return f"{self.dataset.name}/{self.variant.name}/{self.seed}"

    @property
    def key(self) -> str:
        """A digest of everything that the result depends on."""
        classes = (
            Job,
            type(registry.task(self.task)),
            type(self.variant.settings),
            type(self.dataset.settings),
        )
        sources = [_source_digest(kind.__module__.partition(".")[0]) for kind in classes]
        method = self.variant.method, self.variant.parameters()
        return _digest([__version__, sources, self.task, self.digests, method, self.seed])


@dataclass(frozen=True)
class JobResult:
    name: str
    scores: dict[str, Scores] = field(default_factory=dict)
    # Paths within the run folder, to contents.
    files: dict[str, bytes] = field(default_factory=dict)
    captions: dict[str, str] = field(default_factory=dict)
    seconds: float = 0.0
    # A user's mistake, or the traceback of a bug.
    mistake: str = ""
    bug: str = ""


def plan_jobs(config: Config, checksums: dict[Path, str]) -> list[JobSpec]:
    digests = {
        name: _digest([entry.kind, entry.settings.settings(), [checksums[path] for path in entry.paths]])
        for name, entry in config.datasets.items()
    }
    specs = []
    for dataset, variant, seed in config.jobs():
        entry = config.datasets[dataset]
        transfer = tuple(config.datasets[name] for name in entry.settings.transfer)
        used = {each.name: digests[each.name] for each in (entry, *transfer)}
        specs.append(
            JobSpec(
                config.task, entry, transfer, config.variants[variant], seed, seed == config.seeds[0], used
            )
        )
    return specs


def run_job(spec: JobSpec) -> JobResult:
    try:
        data = _load(spec)
        started = time.perf_counter()
        transfer = {entry.name: data[entry.name] for entry in spec.transfer}
        new_method = partial(spec.variant.new, spec.seed)
        job = Job(
            spec.dataset.settings, data[spec.dataset.name], new_method, spec.seed, spec.illustrate, transfer
        )
        outcome = registry.task(spec.task).run(job)
        scores = {
            split: {name: float(value) for name, value in of.items()} for split, of in outcome.scores.items()
        }
        return JobResult(spec.name, scores, *_files(spec.name, outcome), time.perf_counter() - started)
    except InputError as error:
        return JobResult(spec.name, mistake=f"{spec.dataset.name}: {error}")
    except Exception:
        return JobResult(spec.name, bug=traceback.format_exc())


_loaded: dict[str, Any] = {}


def _load(spec: JobSpec) -> dict[str, Any]:
    """The job's datasets by name. This process keeps them for the next job, and only those."""
    for digest in _loaded.keys() - spec.digests.values():
        del _loaded[digest]
    for entry in (spec.dataset, *spec.transfer):
        if spec.digests[entry.name] not in _loaded:
            _loaded[spec.digests[entry.name]] = entry.settings.load()
    return {name: _loaded[digest] for name, digest in spec.digests.items()}


def forget_data() -> None:
    _loaded.clear()


def _files(name: str, outcome: Outcome) -> tuple[dict[str, bytes], dict[str, str]]:
    captions = {f"figures/{name}-{index}.png": caption for index, caption in enumerate(outcome.figures, 1)}
    files = {path: png_bytes(outcome.figures[caption]) for path, caption in captions.items()}
    for title, table in outcome.tables.items():
        files[f"tables/{name}-{title}.csv"] = csv_bytes(table)
    if outcome.model is not None and outcome.model.saved:
        files[f"models/{name}.gpv"] = model_bytes(outcome.model)
        if histories := _histories(outcome.model):
            files[f"history/{name}.csv"] = csv_bytes(pd.concat(histories))
    return files, captions


def _histories(model: Method) -> list[pd.DataFrame]:
    return [
        evolution.history.assign(team=place, member=member)
        for place, team in teams_of(model).items()
        for member, evolution in enumerate(team.evolutions)
    ]


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


@cache
def _source_digest(package: str) -> str:
    module = sys.modules[package]
    locations = getattr(module, "__path__", None) or [getattr(module, "__file__", None)]
    return _digest([checksum(Path(location), "*.py") for location in locations if location])
