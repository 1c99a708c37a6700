"""Writing a run folder. A job counts as finished once its record is in `jobs/`, which follows its files."""

import json
import logging
import platform
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from gpvision.data.tables import csv_bytes
from gpvision.errors import InputError, refuse_urls
from gpvision.files import remove_drafts, write_whole
from gpvision.harness.config.experiment import Config
from gpvision.harness.documents import yaml_text
from gpvision.harness.report.page import report_html
from gpvision.harness.run.jobs import JobResult
from gpvision.harness.run.locks import can_lock
from gpvision.harness.run.specs import JobSpec
from gpvision.harness.store.digests import digest, versions
from gpvision.harness.store.reading import (
    FORMAT,
    NotARunError,
    Run,
    is_intact,
    read_record,
    record_path,
    record_text,
)

log = logging.getLogger(__name__)

_SUMMARIES = ("metrics.csv", "report.html", "config.yaml", "params.csv")


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Hold a new or an earlier run folder against other runs. The system frees it if we are killed."""
    refuse_urls(folder)
    if folder.is_file():
        raise InputError(f"{folder} is a file, and --out must be a folder")
    folder.mkdir(parents=True, exist_ok=True)
    with _lock(folder):
        is_run = _earlier_manifest(folder) or any(read_record(folder, name) for name in _recorded(folder))
        if not is_run and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise InputError(f"{folder} has other files in it and is not a run folder; choose another --out")
        remove_drafts(folder)
        yield


def start(folder: Path, config: Config, checksums: dict[Path, str], specs: list[JobSpec]) -> list[JobSpec]:
    """Describe the run in its folder, move aside what it would overwrite, and return the jobs left to do."""
    for name in ("run.json", *_SUMMARIES):
        if any(_same_file(folder / name, path) for path in checksums):
            raise InputError(f"{folder / name} is an input, and would be overwritten; choose another --out")
    # The config that is being run is an input too. run.json then has the only resolved one.
    summaries = [name for name in _SUMMARIES if not _same_file(folder / name, config.source)]
    _make_way(folder, specs, summaries)
    manifest = {
        "format": FORMAT,
        "versions": versions() | {"python": platform.python_version()},
        "checksums": {str(path): each for path, each in checksums.items()},
        "config": config.document(),
        "jobs": [spec.name for spec in specs],
    }
    write_whole(folder / "run.json", json.dumps(manifest, indent=1))
    if "config.yaml" in summaries:
        write_whole(folder / "config.yaml", yaml_text(config.document()))
    parameters = [
        {"method": name} | {key: _cell(value) for key, value in variant.parameters().items()}
        for name, variant in config.variants.items()
    ]
    write_whole(folder / "params.csv", csv_bytes(pd.DataFrame(parameters, dtype=object)))
    return [spec for spec in specs if not (_is_finished(folder, spec) or _brought_back(folder, spec))]


def keep(spec: JobSpec, result: JobResult) -> None:
    for path, content in result.files.items():
        write_whole(spec.folder / path, content)
    record = {
        "key": spec.key,
        "dataset": {key: each for key, each in spec.datasets[0].document().items() if key != "kind"},
        "method": spec.variant.parameters(),
        "scores": result.scores,
        "captions": result.captions,
        "seconds": result.seconds,
    }
    write_whole(spec.folder / record_path(spec.name), record_text(record, result.files))
    shutil.rmtree(spec.checkpoints, ignore_errors=True)


def finish(folder: Path) -> None:
    run = Run(folder)
    write_whole(folder / "metrics.csv", csv_bytes(run.metrics))
    write_whole(folder / "report.html", report_html(run))
    if len(run.records) == len(run.manifest["jobs"]):
        shutil.rmtree(folder / "checkpoints", ignore_errors=True)


def _cell(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, list | dict) else value


def _is_finished(folder: Path, spec: JobSpec) -> bool:
    record = read_record(folder, spec.name)
    return bool(
        record
        and record["key"] == spec.key
        and all(is_intact(folder, record, path) for path in record["files"])
    )


def _lock(folder: Path) -> AbstractContextManager[Any]:
    if not can_lock(folder):
        log.warning("the file system of %s has no locks, so take care to start no other run there", folder)
        return nullcontext()
    try:
        return FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"another run is writing to {folder}; wait for it, or choose another --out"
        ) from None


def _same_file(path: Path, other: Path | None) -> bool:
    return other is not None and path.exists() and path.samefile(other)


def _recorded(folder: Path) -> Iterator[str]:
    """The names of the jobs that have a record, which tell what a folder holds if its run.json is damaged."""
    return ("/".join(path.with_suffix("").parts[-3:]) for path in folder.glob(record_path("*/*/*")))


def _earlier_manifest(folder: Path) -> dict[str, Any]:
    """Empty if there is none, or a damaged one."""
    try:
        return Run(folder).manifest
    except NotARunError:
        return {}


def _make_way(folder: Path, specs: list[JobSpec], summaries: list[str]) -> None:
    aside, manifest = folder / "superseded", _earlier_manifest(folder)
    earlier = {name: read_record(folder, name) for name in manifest.get("jobs") or _recorded(folder)}
    keys = {name: record["key"] for name, record in earlier.items() if record}
    records = {spec.name: read_record(folder, spec.name) for spec in specs if not _is_finished(folder, spec)}
    stale = {name: record for name, record in records.items() if record}
    dropped = keys.keys() - {spec.name for spec in specs}
    if "config.yaml" in summaries and (folder / "config.yaml").exists():
        text = (folder / "config.yaml").read_text("utf-8", "replace")
        if text != yaml_text(manifest.get("config", {})):
            kept = aside / f"edited-{digest(text)}"
            _move(["config.yaml"], folder, kept)
            log.warning("%s had been edited, and is now in %s", folder / "config.yaml", kept)
    if stale or dropped:
        _move(summaries, folder, aside / f"run-{digest(keys)}")
    for name, record in stale.items():
        _move([*record["files"], record_path(name)], folder, aside / Path(record["key"]).name)
    if stale:
        reason = "had other settings, data or code, or their files are lost or damaged"
        log.warning("%d earlier results %s; they are now in %s", len(stale), reason, aside)
    if dropped:
        fate = "their files stay, and their metrics.csv is in"
        log.warning("%d earlier results are not in this config; %s %s", len(dropped), fate, aside)


def _brought_back(folder: Path, spec: JobSpec) -> bool:
    """A result that was moved aside serves again when its settings return."""
    aside = folder / "superseded" / spec.key
    record = read_record(aside, spec.name)
    if not record or not _is_finished(aside, spec):
        return False
    _move([*record["files"], record_path(spec.name)], aside, folder)
    return True


def _move(paths: Iterable[str], source: Path, target: Path) -> None:
    # A record may come from anywhere, and must not name a file outside its folder.
    for path in (Path(each) for each in paths):
        if not path.is_absolute() and ".." not in path.parts and (source / path).exists():
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            (source / path).replace(target / path)
