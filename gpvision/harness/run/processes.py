"""Jobs in local processes, within the machine's cores and memory."""

import logging
import os
import shutil
import signal
import threading
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import suppress
from pathlib import Path

import loky
import psutil

from gpvision.harness.run.jobs import JobResult, run_job
from gpvision.harness.run.sharing import sharing_folder
from gpvision.harness.run.specs import JobSpec
from gpvision.threads import available_threads, keep_to

log = logging.getLogger(__name__)

# The peak of the largest jobs that we know.
BYTES_PER_PROCESS = 1_500_000_000
DIED = "its process died, also when it ran alone; it may need more memory than there is"


def in_processes(specs: Sequence[JobSpec], wanted: int) -> Iterator[tuple[JobSpec, JobResult]]:
    """As they finish. A job whose process dies is tried once more, alone, as others may have crowded it out."""
    cores = loky.cpu_count()
    room = max(1, min(cores, psutil.virtual_memory().available // BYTES_PER_PROCESS))
    if wanted > room:
        log.info("the cores and the free memory allow for %d of the %d processes", room, wanted)
    casualties = []
    for spec, result in _pooled(specs, min(wanted, room, len(specs)), cores):
        if result:
            yield spec, result
        else:
            log.warning("the process that ran %s died; it will be tried again", spec.name)
            casualties.append(spec)
    for spec, result in _pooled(casualties, 1, cores):
        yield spec, result or JobResult(crash=DIED)


def _pooled(specs: Sequence[JobSpec], count: int, cores: int) -> Iterator[tuple[JobSpec, JobResult | None]]:
    queues: dict[str, deque[JobSpec]] = {}
    for spec in specs:
        queues.setdefault(_data_of(spec), deque()).append(spec)
    users = Counter(digest for spec in specs for digest in spec.digests.values())
    running: dict[Future[JobResult], tuple[_Worker, JobSpec]] = {}

    def occupy(worker: _Worker, last_data: str | None) -> None:
        """A worker stays with the data that it holds, then takes data that none holds, and then helps out."""
        if not queues:
            return
        held = {_data_of(spec) for _, spec in running.values()}
        free = next((data for data in (last_data, *queues) if data in queues and data not in held), None)
        data = free or (last_data if last_data in queues else max(queues, key=lambda each: len(queues[each])))
        spec = queues[data].popleft()
        if not queues[data]:
            del queues[data]
        running[worker.submit(spec)] = worker, spec

    with sharing_folder() as shared:
        workers = [_Worker(min(cores // count, available_threads()), shared) for _ in range(count)]
        try:
            for worker in workers:
                occupy(worker, None)
            while running:
                future = next(iter(wait(running, return_when=FIRST_COMPLETED).done))
                worker, spec = running.pop(future)
                if died := isinstance(future.exception(), BrokenExecutor):
                    worker.stop()
                occupy(worker, _data_of(spec))
                users.subtract(spec.digests.values())
                for digest in (digest for digest in spec.digests.values() if not users[digest]):
                    shutil.rmtree(shared / digest, ignore_errors=True)
                yield spec, None if died else future.result()
        finally:
            for worker in workers:
                worker.stop()


def _data_of(spec: JobSpec) -> str:
    return spec.digests[spec.datasets[0].name]


class _Worker:
    """One process, started when it is needed. Alone in its executor, it takes no other with it if it dies."""

    def __init__(self, threads: int, shared: Path) -> None:
        self._threads, self._shared = threads, shared
        self._executor: loky.ProcessPoolExecutor | None = None

    def submit(self, spec: JobSpec) -> Future[JobResult]:
        self._executor = self._executor or loky.ProcessPoolExecutor(
            1,
            initializer=_prepare,
            initargs=(self._threads, os.getpid()),
            # loky would otherwise take a loaded dataset for a leak, and restart the process.
            env={"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"},
        )
        return self._executor.submit(run_job, spec, self._shared)

    def stop(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)
        self._executor = None


def _prepare(threads: int, parent: int) -> None:
    def end_with_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    # On Ctrl-C, the parent stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    keep_to(threads)
