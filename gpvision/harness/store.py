"""The run folder. A job counts as finished once its record is in `jobs/`, which is written after its files."""

import json
import logging
import platform
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from gpvision import __version__
from gpvision.data.tables import csv_bytes
from gpvision.errors import InputError
from gpvision.files import write_whole
from gpvision.harness.config import Config
from gpvision.harness.documents import yaml_text
from gpvision.harness.jobs import JobResult, JobSpec

FORMAT = 1
METRICS_COLUMNS = ["dataset", "method", "seed", "split", "metric", "value"]
_LIBRARIES = ("av", "deap", "numba", "numpy", "pandas", "scikit-learn", "scipy")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """A run folder, for reading."""

    folder: Path

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """The format, the versions, the data's checksums, the resolved config and the jobs' names."""
        try:
            manifest = json.loads((self.folder / "run.json").read_bytes())
            found = manifest["format"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self.folder} is not a run folder: it has no readable run.json") from error
        if found != FORMAT:
            raise InputError(
                f"{self.folder} has run format {found} and this gpvision reads {FORMAT}; upgrade it"
            )
        return manifest

    @property
    def config(self) -> dict[str, Any]:
        return self.manifest["config"]

    @cached_property
    def records(self) -> dict[str, dict[str, Any]]:
        """The finished jobs of the config, by `DATASET/METHOD/SEED`."""
        records = {name: read_record(self.folder, name) for name in self.manifest["jobs"]}
        return {name: record for name, record in records.items() if record}

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """The rows of metrics.csv."""
        rows = [
            (*name.split("/"), split, metric, value)
            for name, record in self.records.items()
            for split, scores in record["scores"].items()
            for metric, value in scores.items()
        ]
        return pd.DataFrame(rows, columns=METRICS_COLUMNS).astype({"seed": int, "value": float})

    def models(self) -> dict[str, Path]:
        """Model files by `DATASET/METHOD/SEED`."""
        return self._files("models/{}.gpv")

    def histories(self) -> pd.DataFrame:
        """Every evolution's history, with the columns dataset, method and seed."""
        return self._joined("history/{}.csv")

    def table(self, title: str) -> pd.DataFrame:
        """The jobs' tables of that title, with the columns dataset, method and seed."""
        return self._joined(f"tables/{{}}-{title}.csv")

    def _files(self, pattern: str) -> dict[str, Path]:
        paths = {name: pattern.format(name) for name in self.records}
        return {
            name: self.folder / path for name, path in paths.items() if path in self.records[name]["files"]
        }

    def _joined(self, pattern: str) -> pd.DataFrame:
        tables = []
        for name, path in self._files(pattern).items():
            dataset, method, seed = name.split("/")
            tables.append(pd.read_csv(path).assign(dataset=dataset, method=method, seed=int(seed)))
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=METRICS_COLUMNS[:3])


def read_record(folder: Path, name: str) -> dict[str, Any] | None:
    path = folder / "jobs" / f"{name}.json"
    return json.loads(path.read_bytes()) if path.exists() else None


def is_finished(folder: Path, spec: JobSpec) -> bool:
    record = read_record(folder, spec.name)
    return bool(
        record and record["key"] == spec.key and all((folder / path).exists() for path in record["files"])
    )


def start_run(folder: Path, config: Config, checksums: dict[Path, str], specs: list[JobSpec]) -> None:
    """Describe the run in its folder, and move aside the results that it would overwrite."""
    if (folder / "run.json").exists():
        _ = Run(folder).manifest
    elif any(not path.name.startswith(".") for path in folder.iterdir()):
        raise InputError(f"{folder} has other files in it and is not a run folder; choose another --out")
    earlier = {spec.name: read_record(folder, spec.name) for spec in specs if not is_finished(folder, spec)}
    superseded = {name: record for name, record in earlier.items() if record}
    for name, record in superseded.items():
        _supersede(folder, name, record)
    if superseded:
        log.warning(
            "%d earlier results had other settings, data or code; they are now in %s",
            len(superseded),
            folder / "superseded",
        )
    versions = {"gpvision": __version__, "python": platform.python_version()}
    manifest = {
        "format": FORMAT,
        "versions": versions | {name: version(name) for name in _LIBRARIES},
        "checksums": {str(path): digest for path, digest in checksums.items()},
        "config": config.document(),
        "jobs": [spec.name for spec in specs],
    }
    write_whole(folder / "run.json", json.dumps(manifest, indent=1))
    write_whole(folder / "config.yaml", yaml_text(config.document()))
    parameters = [
        {"method": name} | {key: _cell(value) for key, value in variant.parameters().items()}
        for name, variant in config.variants.items()
    ]
    write_whole(folder / "params.csv", csv_bytes(pd.DataFrame(parameters, dtype=object)))


def _cell(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, list | dict) else value


def _supersede(folder: Path, name: str, record: dict[str, Any]) -> None:
    for path in (*record["files"], f"jobs/{name}.json"):
        if (folder / path).exists() and ".." not in Path(path).parts and not Path(path).is_absolute():
            target = folder / "superseded" / Path(record["key"]).name / path
            target.parent.mkdir(parents=True, exist_ok=True)
            (folder / path).replace(target)


def keep_result(folder: Path, spec: JobSpec, result: JobResult) -> None:
    for path, content in result.files.items():
        write_whole(folder / path, content)
    record = {
        "key": spec.key,
        "dataset": spec.dataset.settings.settings(),
        "method": spec.variant.parameters(),
        "scores": result.scores,
        "files": list(result.files),
        "captions": result.captions,
        "seconds": result.seconds,
    }
    write_whole(folder / "jobs" / f"{spec.name}.json", json.dumps(record, indent=1))
