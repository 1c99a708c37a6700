"""How every numba kernel is compiled: without the GIL, with IEEE arithmetic, and cached safely.

numba's own cache needs a writable install and goes stale when a callee in another file changes. Ours lives
in the user's cache folder, under the processor's name and a digest of all the kernel files of the kernel's
package. Kernel files that those import from other packages count too.
"""

import hashlib
import inspect
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from threading import Lock
from types import FunctionType
from typing import Any, TypeVar

import numba
from llvmlite.binding import get_host_cpu_features, get_host_cpu_name
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])


class _Cache(FunctionCache):
    """numba's cache, in our folder. What cannot be read is compiled again, and a full disk only costs time."""

    # numba takes the folder from one setting, which all threads share.
    _setting_lock = Lock()

    def __init__(self, function: Callable[..., Any]) -> None:
        folder = Path(_processor(), _digest(Path(inspect.getfile(function)).parent))
        with self._setting_lock:
            users_choice = numba.config.CACHE_DIR
            root = Path(users_choice) if users_choice else user_cache_path("gpvision") / "kernels"
            numba.config.CACHE_DIR = str(root / folder)
            try:
                super().__init__(function)
            finally:
                numba.config.CACHE_DIR = users_choice

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # A damaged pickle can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().save_overload(*arguments)


def kernel(function: Function) -> Function:
    """Compile `function` on its first call. Division by zero gives inf or NaN, and indices are unchecked."""
    return _with_cache(numba.njit(nogil=True, error_model="numpy")(function), function)


def c_function(function: Callable[..., Any], signature: Any, *, cache: bool = True) -> Any:
    """Compile `function` now. The result has the machine code's `address`, and keeps that code alive."""
    compiled = CFunc(function, (signature.args, signature.return_type), {}, {"error_model": "numpy"})
    (_with_cache(compiled, function) if cache else compiled).compile()
    return compiled


@contextmanager
def stopwatch() -> Iterator[Callable[[], float]]:
    """Yields a function that gives the seconds so far, without those spent on compiling and loading kernels."""
    started, compiling = time.perf_counter(), event.TimingListener()
    with event.install_listener("numba:compiler_lock", compiling):
        yield lambda: time.perf_counter() - started - (compiling.duration if compiling.done else 0)


def specialised(template: Callable[..., Any], name: str, **values: Any) -> Callable[..., Any]:
    """A copy of a function in which those globals have other values. Unlike a closure, numba can cache it.

    It is cached under `name`, which must therefore differ whenever the values do.
    """
    copy = FunctionType(template.__code__, template.__globals__ | values, name)
    copy.__qualname__ = name
    return copy


def _with_cache(compiled: Any, function: Callable[..., Any]) -> Any:
    # numba has no public way to choose the class of a cache. It raises if no folder is writable.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return compiled


@cache
def _processor() -> str:
    """Machines that share a cache folder must not load each other's instructions."""
    name = numba.config.CPU_NAME or get_host_cpu_name()
    features = numba.config.CPU_FEATURES, numba.config.ENABLE_AVX, get_host_cpu_features().flatten()
    return f"{name}-{hashlib.sha256(repr(features).encode()).hexdigest()[:8]}"


@cache
def _digest(package: Path) -> str:
    own = _kernel_sources(sorted(package.glob("*.py")))
    imported = sorted(
        {name.decode() for source in own for name in re.findall(rb"from gpvision\.(\S+) import", source)}
    )
    others = _kernel_sources(Path(__file__).parent / f"{name.replace('.', '/')}.py" for name in imported)
    emitters = [path.read_bytes() for path in sorted(Path(__file__).with_name("simd").glob("*.py"))]
    return hashlib.sha256(b"".join(own + others + emitters)).hexdigest()[:16]


def _kernel_sources(paths: Iterable[Path]) -> list[bytes]:
    sources = (path.read_bytes() for path in paths if path.is_file())
    return [source for source in sources if b"gpvision.jit" in source or b"numba" in source]
