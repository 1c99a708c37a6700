"""How every numba kernel is compiled: without the GIL, with IEEE arithmetic, and cached safely.

numba's own cache needs a writable install and goes stale when a callee in another file changes. Ours lives
in the user's cache folder, under a digest of all the kernel files of the kernel's package. So a kernel
may call any kernel of its own package, and none of another.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on its first call. Division by zero gives inf or NaN, and indices are unchecked."""
    return cached(numba.njit, function, nogil=True)


def summing_kernel(function: Function) -> Function:
    """A `kernel` whose sums may be reordered, which float reductions need in order to vectorise."""
    return cached(numba.njit, function, nogil=True, fastmath={"reassoc"})


def cached(
    compiler: Callable[..., Any], function: Callable[..., Any], *signature: Any, **options: Any
) -> Any:
    """Apply a numba decorator to `function`, keeping the machine code in our cache folder."""
    users_choice = numba.config.CACHE_DIR
    root = Path(users_choice) if users_choice else user_cache_path("gpvision") / "kernels"
    numba.config.CACHE_DIR = str(root / _digest(Path(inspect.getfile(function)).parent))
    try:
        return compiler(*signature, cache=True, error_model="numpy", **options)(function)
    except RuntimeError:  # No folder is writable.
        return compiler(*signature, error_model="numpy", **options)(function)
    finally:
        numba.config.CACHE_DIR = users_choice


@cache
def _digest(package: Path) -> str:
    sources = (path.read_bytes() for path in sorted(package.glob("*.py")))
    kernel_sources = (source for source in sources if b"gpvision.jit" in source or b"numba" in source)
    return hashlib.sha256(b"".join(kernel_sources)).hexdigest()[:16]
