"""Work that jobs share, such as decoded data. One process does it, and the others map its arrays into memory."""

import hashlib
import mmap
import pickle
import shutil
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any, TypeVar
from uuid import uuid4

from filelock import FileLock

from gpvision.files import replacing
from gpvision.harness.run.locks import lock_if_possible

Value = TypeVar("Value")

_PREFIX = "gpvision-shared-"
_ALIGNMENT = 64
_UNPICKLABLE = (pickle.PicklingError, TypeError, AttributeError, ValueError)
# The folder of the shared value that this process is computing.
_within: ContextVar[Path | None] = ContextVar("within", default=None)


class Memo:
    """Values by key, each computed once. With a `folder`, that is once for all the processes that name it.

    A memo that is a part of a shared value gets a folder inside that value's, so its copies share too.
    """

    def __init__(self, folder: Path | None = None) -> None:
        outer = _within.get()
        self._folder = folder or (outer and outer / uuid4().hex)
        self._values: dict[Hashable, Any] = {}

    def __reduce__(self) -> tuple[type["Memo"], tuple[Path | None]]:
        return Memo, (self._folder,)

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self._values:
            self._values[key] = _shared(self._folder, key, compute) if self._folder else compute()
        return self._values[key]


@contextmanager
def sharing_folder() -> Iterator[Path]:
    """A private temporary folder. Those that killed runs left behind, and so no longer lock, are removed."""
    for owner in Path(gettempdir()).glob(f"{_PREFIX}*/owner"):
        with suppress(OSError), FileLock(owner, timeout=0):
            shutil.rmtree(owner.parent)
    with (
        TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name,
        lock_if_possible(Path(name, "owner")),
    ):
        yield Path(name)


def _shared(folder: Path, key: Hashable, compute: Callable[[], Value]) -> Value:
    path = folder / hashlib.sha256(pickle.dumps(key)).hexdigest()[:32]
    with lock_if_possible(path.with_suffix(".lock")):
        if not path.exists():
            context = copy_context()
            context.run(_within.set, folder)
            value = context.run(compute)
            try:
                _write(path, value)
            except (OSError, *_UNPICKLABLE):
                # What cannot be shared, each process computes for itself.
                return value
    return _mapped(path)


def _write(path: Path, value: Any) -> None:
    """The arrays' bytes, then the pickle with their places, then the place of that."""
    buffers: list[pickle.PickleBuffer] = []
    stream = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    with replacing(path) as draft, draft.open("wb") as file:
        spans = []
        for buffer in buffers:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            spans.append((file.tell(), file.write(buffer.raw())))
        file.write(pickle.dumps((stream, spans)) + file.tell().to_bytes(8))


def _mapped(path: Path) -> Any:
    with path.open("rb") as file:
        # Copied on writing, and so not read-only, for which numba would compile each kernel again.
        memory = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    stream, spans = pickle.loads(memory[int.from_bytes(memory[-8:]) :])
    return pickle.loads(stream, buffers=[memory[start : start + size] for start, size in spans])
