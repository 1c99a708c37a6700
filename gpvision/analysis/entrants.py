"""Several runs' methods under names that tell them apart."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from gpvision.analysis.scores import read_scores
from gpvision.errors import InputError
from gpvision.harness.models import load_model, teams_of
from gpvision.harness.paths import with_paths
from gpvision.harness.report.curves import first_trees
from gpvision.harness.store.reading import Run

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entrant:
    """A run's folder, or a bare metrics.csv, which has no settings, histories or models."""

    name: str
    scores: pd.DataFrame
    run: Run | None

    def settings(self, section: str, name: str) -> Any:
        """Where a dataset lay makes no difference, and nor does where a method was run."""
        if self.run is None:
            return {}
        settings = {
            key: each for key, each in self.run.config[section].get(name, {}).items() if key != "only_on"
        }
        return with_paths(
            settings, {Path(path): each for path, each in self.run.manifest["checksums"].items()}
        )


class Field:
    """A method keeps its name where the runs agree on its settings and do not repeat a job."""

    def __init__(self, sources: Sequence[str | Path | Run]) -> None:
        given = [Path(each.folder if isinstance(each, Run) else each) for each in sources]
        paths = list({path.resolve(): path for path in given}.values())
        if not paths:
            raise InputError("name at least one run to compare")
        self._entrants = list(map(_entrant, paths, _short_names(paths)))
        self._runs = [(each, each.run) for each in self._entrants if each.run]
        tasks = {run.config["task"] for _, run in self._runs}
        if len(tasks) > 1:
            raise InputError(f"the runs are of different tasks: {', '.join(sorted(tasks))}")
        jobs = pd.concat(
            each.scores[["dataset", "method", "seed"]].drop_duplicates() for each in self._entrants
        )
        self._ambiguous = set(jobs.method[jobs.duplicated()]) | self._disputed("methods", "method")
        for dataset in sorted(self._disputed("datasets", "dataset")):
            log.warning("the runs have different settings or data for the dataset %s", dataset)
        self.scores = self._joined({each.name: each.scores for each in self._entrants})

    def unfinished(self) -> list[str]:
        """The jobs of the runs' configs that their metrics.csv lacks."""
        lacking = (set(run.manifest["jobs"]) - set(job_names(each.scores)) for each, run in self._runs)
        return [job for jobs in lacking for job in sorted(jobs)]

    def histories(self) -> pd.DataFrame:
        return self._joined({each.name: first_trees(run) for each, run in self._runs})

    def sizes(self) -> pd.DataFrame:
        """The trees and nodes of each saved model that has any."""
        return self._joined({each.name: _sizes(run) for each, run in self._runs})

    def _disputed(self, section: str, column: str) -> set[str]:
        first: dict[str, Any] = {}
        return {
            name
            for each in self._entrants
            for name in each.scores[column].unique()
            if first.setdefault(name, each.settings(section, name)) != each.settings(section, name)
        }

    def _joined(self, tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
        named = [
            rows.assign(method=rows.method.mask(rows.method.isin(self._ambiguous), f"{name}: " + rows.method))
            for name, rows in tables.items()
            if len(rows)
        ]
        return pd.concat(named, ignore_index=True) if named else pd.DataFrame()


def job_names(scores: pd.DataFrame) -> list[str]:
    return list(scores.dataset + "/" + scores.method + "/" + scores.seed.astype(str))


def _entrant(path: Path, name: str) -> Entrant:
    if path.is_file():
        return Entrant(name, read_scores(path), None)
    if not (path / "metrics.csv").is_file():
        raise InputError(f"{path}: is not a finished run, as it has no metrics.csv")
    run = Run(path) if (path / "run.json").exists() else None
    return Entrant(name, read_scores(path / "metrics.csv"), run)


def _short_names(paths: list[Path]) -> list[str]:
    """As many of the paths' last parts as it takes to tell them apart."""
    parts = [path.resolve().parts for path in paths]
    depth = next((n for n in range(1, max(map(len, parts))) if len({p[-n:] for p in parts}) == len(parts)), 0)
    return ["/".join(each[-depth:]) for each in parts]


def _sizes(run: Run) -> pd.DataFrame:
    rows = []
    for job, path in run.models().items():
        if f"history/{job}.csv" in run.records[job]["files"]:
            programs = [each for team in teams_of(load_model(path)).values() for each in team.programs]
            rows.append((*job.split("/")[:2], len(programs), sum(map(len, programs))))
    return pd.DataFrame(rows, columns=["dataset", "method", "trees", "nodes"])
