"""Run experiments' jobs, keeping each as it finishes."""

import logging
import time
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

from gpvision.errors import InputError
from gpvision.harness.config.experiment import Config, load_config
from gpvision.harness.progress import track
from gpvision.harness.run import run_writer
from gpvision.harness.run.jobs import JobResult, forget_data, run_job
from gpvision.harness.run.specs import JobSpec, plan_jobs
from gpvision.harness.store.digests import checksum
from gpvision.harness.store.reading import Run

log = logging.getLogger(__name__)

Failures = list[tuple[JobSpec, JobResult]]


class JobsCrashedError(RuntimeError):
    """Some jobs met a bug. Their tracebacks have been logged, and the other jobs' results kept."""


def run(
    config: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    overrides: Iterable[str] | Mapping[str, Any] = (),
    *,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Run:
    """Run the jobs that `out` does not hold yet, write its metrics and report, and return the run.

    Parameters
    ----------
    config : a YAML file, or a mapping, in which a task, a dataset kind or a method may be given as its class.
    out : the run's folder; by default results/runs/TASK-NAME.
    overrides : dotted keys of the config, as a mapping or as "KEY=VALUE" texts.
    jobs : how many processes run the jobs.
    scheduler : the address of a Dask scheduler, whose workers run them instead.
    """
    resolved = load_config(config, overrides)
    stem = "run" if isinstance(config, Mapping) else Path(config).stem
    folder = Path(out or Path("results", "runs", f"{resolved.task}-{stem}"))
    raise_failures(run_together({folder: resolved}, jobs, scheduler))
    return Run(folder)


def run_together(configs: Mapping[Path, Config], jobs: int, scheduler: str | None) -> Failures:
    """Each config in its folder, with one queue of jobs for all, so that no core waits for a config's last."""
    if scheduler and jobs > 1:
        raise InputError("leave out --jobs with --scheduler, as the workers decide how many jobs run")
    checksum_once, missing = cache(checksum), []
    with ExitStack() as locks:
        for folder, config in configs.items():
            checksums = {path: checksum_once(path) for path in config.paths()}
            specs = plan_jobs(config, checksums, folder.absolute())
            locks.enter_context(run_writer.claimed(folder))
            to_do = run_writer.start(folder, config, checksums, specs)
            if reused := len(specs) - len(to_do):
                log.info("%s: %d of %d jobs are already finished", folder, reused, len(specs))
            missing += to_do
        failures = _run_and_keep(missing, jobs, scheduler) if missing else []
        for folder in configs:
            run_writer.finish(folder)
    return failures


def raise_failures(failures: Failures) -> None:
    lines = [*dict.fromkeys(result.mistake for _, result in failures if result.mistake)]
    if crashed := [spec.name for spec, result in failures if result.crash]:
        lines.append(f"{len(crashed)} of the jobs crashed, the first being {crashed[0]}")
    if lines:
        raise (JobsCrashedError if crashed else InputError)("\n".join(lines))


def _run_and_keep(specs: Sequence[JobSpec], jobs: int, scheduler: str | None) -> Failures:
    failures, started = [], time.monotonic()
    with closing(_results(specs, jobs, scheduler)) as results:
        for done, (spec, result) in enumerate(track(results, "jobs", len(specs)), 1):
            if result.crash:
                log.error("%s crashed: %s", spec.name, result.crash)
            if result.crash or result.mistake:
                failures.append((spec, result))
                continue
            run_writer.keep(spec, result)
            left = timedelta(seconds=round((time.monotonic() - started) / done * (len(specs) - done)))
            log.info("%d/%d %s took %.1f s; about %s left", done, len(specs), spec.name, result.seconds, left)
    return failures


def _results(
    specs: Sequence[JobSpec], jobs: int, scheduler: str | None
) -> Generator[tuple[JobSpec, JobResult], None, None]:
    if scheduler:
        from gpvision.harness.run.cluster import on_cluster

        yield from on_cluster(specs, scheduler)
    elif jobs > 1:
        from gpvision.harness.run.processes import in_processes

        yield from in_processes(specs, jobs)
    else:
        try:
            yield from ((spec, run_job(spec)) for spec in specs)
        finally:
            forget_data()
