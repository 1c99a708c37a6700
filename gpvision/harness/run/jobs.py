"""One job, from its description to the bytes of its files. It needs no run folder, so it can run anywhere."""

import time
import traceback
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from gpvision.data.tables import csv_bytes
from gpvision.errors import InputError
from gpvision.gp.evolution.checkpoints import checkpointing
from gpvision.gp.evolution.record import Evolution
from gpvision.harness import registry
from gpvision.harness.contracts import Job, Method, Outcome, Scores
from gpvision.harness.models import model_bytes, teams_of
from gpvision.harness.report.figures import png_bytes
from gpvision.harness.run.sharing import Memo
from gpvision.harness.run.specs import JobSpec


@dataclass(frozen=True)
class JobResult:
    scores: dict[str, Scores] = field(default_factory=dict)
    # Paths within the run folder, to contents.
    files: dict[str, bytes] = field(default_factory=dict)
    captions: dict[str, str] = field(default_factory=dict)
    seconds: float = 0.0
    # A user's mistake, or else the traceback of a bug or what became of the job's process.
    mistake: str = ""
    crash: str = ""


def run_job(spec: JobSpec, shared: Path | None = None) -> JobResult:
    """`shared` is a private folder through which a machine's processes share their datasets."""
    own = spec.datasets[0]
    try:
        spec.code.adopt()
        data = _load(spec, shared)
        started = time.perf_counter()
        # A cluster's worker may not see the run's folder.
        with checkpointing(spec.checkpoints if spec.folder.is_dir() else None):
            outcome = _outcome(spec, data)
        scores = {
            split: {name: float(value) for name, value in of.items()} for split, of in outcome.scores.items()
        }
        return JobResult(scores, *_files(spec.name, outcome), time.perf_counter() - started)
    except (InputError, OSError) as error:
        return JobResult(mistake=f"{own.name}: {error}")
    except (Exception, SystemExit):
        return JobResult(crash=traceback.format_exc())


def _outcome(spec: JobSpec, data: dict[str, Any]) -> Outcome:
    task, new_method = registry.task(spec.task), partial(spec.variant.new, spec.seed)
    own, *others = spec.datasets
    if own.test:
        (test,) = others
        model = task.fit(new_method, data[own.name], own.settings)
        return Outcome({"test": task.score(model, data[test.name], test.settings)}, model)
    transfer = {entry.name: data[entry.name] for entry in others}
    return task.run(Job(own.settings, data[own.name], new_method, spec.seed, spec.illustrate, transfer))


_loaded: dict[str, Memo] = {}


def _load(spec: JobSpec, shared: Path | None) -> dict[str, Any]:
    """The job's datasets by name. This process keeps them for the next job, and only those."""
    for digest in _loaded.keys() - spec.digests.values():
        del _loaded[digest]
    data = {}
    for entry in spec.datasets:
        digest = spec.digests[entry.name]
        memo = _loaded.setdefault(digest, Memo(shared and shared / digest))
        data[entry.name] = memo.get("samples", entry.settings.load)
    return data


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
    evolutions = {place: team.evolutions for place, team in teams_of(model).items()}
    evolutions["filters"] = [Evolution([], [], statistics) for statistics in model.other_evolutions()]
    return [
        evolution.history.assign(team=place, member=member)
        for place, members in evolutions.items()
        for member, evolution in enumerate(members)
    ]
