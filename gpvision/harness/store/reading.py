"""Reading a run folder."""

import hashlib
import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from gpvision.errors import InputError, refuse_urls
from gpvision.harness.store.digests import digest

FORMAT = 1
METRICS_COLUMNS = ["dataset", "method", "seed", "split", "metric", "value"]
_RECORD_KEYS = {"key", "scores", "files", "captions", "seconds"}


class NotARunError(InputError):
    """A folder has no run.json, or a damaged one."""


class Run:
    """Reads the folder of an experiment's run.

    Parameters
    ----------
    folder : what `run` wrote.
    """

    def __init__(self, folder: str | Path) -> None:
        refuse_urls(folder)
        self.folder = Path(folder)

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """The format, the versions, the data's checksums, the resolved config and the jobs' names."""
        try:
            manifest = json.loads((self.folder / "run.json").read_bytes())
            found = manifest["format"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise NotARunError(f"{self.folder} is not a run folder: it has no readable run.json") from error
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
        # They may have been deleted to save space.
        return {
            name: self.folder / path
            for name, path in paths.items()
            if path in self.records[name]["files"] and (self.folder / path).exists()
        }

    def _joined(self, pattern: str) -> pd.DataFrame:
        tables = {name: self._read(name, pattern.format(name)) for name in self._files(pattern)}
        jobs = pd.DataFrame([name.split("/") for name in tables], columns=METRICS_COLUMNS[:3])
        if not tables:
            return jobs
        rows = jobs.astype({"seed": int}).loc[jobs.index.repeat(list(map(len, tables.values())))]
        return pd.concat(tables.values(), ignore_index=True).assign(**rows.reset_index(drop=True))

    def _read(self, job: str, path: str) -> pd.DataFrame:
        with suppress(ValueError):
            if is_intact(self.folder, self.records[job], path):
                return pd.read_csv(self.folder / path)
        raise InputError(f"{self.folder / path} is damaged; run the config again to make it anew")


def record_path(name: str) -> str:
    return f"jobs/{name}.json"


def record_text(record: dict[str, Any], files: dict[str, bytes]) -> str:
    """With digests of the job's files and of the record itself, by which damage shows."""
    checksums = {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}
    record = record | {"files": list(files), "checksums": checksums}
    return json.dumps(record | {"digest": digest(record)}, indent=1)


def read_record(folder: Path, name: str) -> dict[str, Any] | None:
    """None if the job is not finished, or its record is damaged. Records of version 0.2.0 have no digests."""
    try:
        record = json.loads((folder / record_path(name)).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    if not isinstance(record, dict) or not record.keys() >= _RECORD_KEYS:
        return None
    return record if record.pop("digest", None) in (None, digest(record)) else None


def is_intact(folder: Path, record: dict[str, Any], path: str) -> bool:
    """Whether one of a job's files is as it was written, so far as its record can tell."""
    if not (folder / path).is_file():
        return False
    with (folder / path).open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    return record.get("checksums", {}).get(path) in (None, found)
