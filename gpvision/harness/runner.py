"""Run an experiment's jobs, keeping each as it finishes."""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from joblib import Parallel, delayed

from gpvision.data.tables import csv_bytes
from gpvision.errors import InputError
from gpvision.files import write_whole
from gpvision.harness import store
from gpvision.harness.config import load_config
from gpvision.harness.jobs import JobResult, JobSpec, forget_data, plan_jobs, run_job
from gpvision.harness.paths import checksum
from gpvision.harness.progress import track
from gpvision.harness.report import report_html

log = logging.getLogger(__name__)


class JobsCrashedError(RuntimeError):
    """Some jobs met a bug. Their tracebacks have been logged, and the other jobs' results kept."""


def run(
    config: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    overrides: Iterable[str] | Mapping[str, Any] = (),
    *,
    jobs: int = 1,
) -> store.Run:
    """Run what `out` does not hold yet, in `jobs` processes, and write its metrics and report.

    By default, `out` is `results/runs/TASK-NAME`.
    """
    resolved = load_config(config, overrides)
    stem = "run" if isinstance(config, Mapping) else Path(config).stem
    folder = Path(out or Path("results", "runs", f"{resolved.task}-{stem}"))
    paths = dict.fromkeys(path for entry in resolved.datasets.values() for path in entry.paths)
    checksums = {path: checksum(path) for path in paths}
    specs = plan_jobs(resolved, checksums)
    if folder.is_file():
        raise InputError(f"{folder} is a file, and --out must be a folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            store.start_run(folder, resolved, checksums, specs)
            failures = _run_missing(folder, specs, jobs)
            finished = store.Run(folder)
            write_whole(folder / "metrics.csv", csv_bytes(finished.metrics))
            write_whole(folder / "report.html", report_html(finished))
    except Timeout:
        raise InputError(
            f"another run is writing to {folder}; wait for it, or choose another --out"
        ) from None
    finally:
        forget_data()
    if crashed := [failure.name for failure in failures if failure.bug]:
        raise JobsCrashedError(f"{len(crashed)} of {len(specs)} jobs crashed, the first being {crashed[0]}")
    if failures:
        raise InputError("\n".join(dict.fromkeys(failure.mistake for failure in failures)))
    return finished


def _run_missing(folder: Path, specs: list[JobSpec], processes: int) -> list[JobResult]:
    """Returns the failures."""
    missing = {spec.name: spec for spec in specs if not store.is_finished(folder, spec)}
    if len(missing) < len(specs):
        log.info("%d of %d jobs are already finished", len(specs) - len(missing), len(specs))
    failures, started = [], time.monotonic()
    for done, result in enumerate(track(_results(missing.values(), processes), "jobs", len(missing)), 1):
        if result.bug:
            log.error("%s crashed:\n%s", result.name, result.bug)
        if result.bug or result.mistake:
            failures.append(result)
            continue
        store.keep_result(folder, missing[result.name], result)
        left = timedelta(seconds=round((time.monotonic() - started) / done * (len(missing) - done)))
        log.info("%d/%d %s took %.1f s; about %s left", done, len(missing), result.name, result.seconds, left)
    return failures


def _results(specs: Iterable[JobSpec], processes: int) -> Iterator[JobResult]:
    # joblib gives each worker its share of the cores, for numba and BLAS alike.
    return Parallel(processes, return_as="generator_unordered", batch_size=1)(map(delayed(run_job), specs))
