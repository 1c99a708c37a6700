"""Jobs on a Dask cluster. Results return to the client, so a worker needs only gpvision and the data."""

import logging
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from gpvision.errors import InputError
from gpvision.harness.config.experiment import DatasetEntry, Variant
from gpvision.harness.paths import locate, with_paths
from gpvision.harness.run.jobs import JobResult, run_job
from gpvision.harness.run.specs import JobSpec
from gpvision.harness.store.digests import checksum
from gpvision.redaction import redact
from gpvision.threads import keep_to

try:
    import distributed
except ImportError as error:
    raise InputError("--scheduler needs Dask; install gpvision's `cluster` extra") from error

Entry = TypeVar("Entry", DatasetEntry, Variant)

log = logging.getLogger(__name__)

CONNECT_SECONDS = 10
# Jobs are not safe to run side by side in one process, so a worker's threads all go to one.
_one_job = threading.Lock()


def on_cluster(specs: Sequence[JobSpec], address: str) -> Iterator[tuple[JobSpec, JobResult]]:
    """As they finish. Dask gives a dead worker's jobs to the others."""
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"--scheduler: no Dask scheduler answers at {address} ({error})") from None
    with client:
        if not client.nthreads():
            log.info("waiting for workers to join %s", redact(address))
        futures = client.map(_run_on_worker, specs, pure=False)
        waiting = dict(zip(futures, specs, strict=True))
        # Only `waiting` may hold a future, or the cluster would keep every result until the end.
        del futures
        for future in distributed.as_completed(waiting, loop=client.loop):
            yield waiting.pop(future), _result_of(future, address)


def _result_of(future: distributed.Future, address: str) -> JobResult:
    try:
        return future.result()
    except distributed.CancelledError:
        raise InputError(f"lost the scheduler at {address}; the finished jobs are kept") from None
    except Exception as error:
        return JobResult(crash=f"{type(error).__name__}: {error}")


def _run_on_worker(spec: JobSpec) -> JobResult:
    worker = distributed.get_worker()
    with _one_job:
        keep_to(worker.state.nthreads)
        try:
            datasets = tuple(_found_here(entry, spec) for entry in spec.datasets)
            variant = _found_here(spec.variant, spec)
        except InputError as error:
            return JobResult(mistake=f"the worker {worker.address}: {error}")
        return run_job(replace(spec, datasets=datasets, variant=variant))


def _found_here(entry: Entry, spec: JobSpec) -> Entry:
    """A path that this machine lacks is looked up as it was written, and so under its own $GPVISION_DATA."""
    places = {path: _verified(path, written, spec.checksums[path]) for path, written in entry.paths.items()}
    values = with_paths(entry.settings.settings(), {path: str(place) for path, place in places.items()})
    return replace(entry, settings=entry.settings.parse(values))


@cache
def _verified(path: Path, written: Path, expected: str) -> Path:
    place = path if path.exists() else locate(written, Path())
    if checksum(place) != expected:
        raise InputError(f"its {place} differs from the client's {path}; copy the data again")
    return place
