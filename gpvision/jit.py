"""How every numba kernel is compiled: without the GIL, with IEEE arithmetic, and cached safely.

numba's own cache needs a writable install and goes stale when a callee in another file changes. Ours lives
in the user's cache folder, under a digest of all the kernel files of the kernel's package. Kernel files that those
import from other packages count too.
"""

import hashlib
import inspect
import re
from collections.abc import Callable, Iterable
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
    own = _kernel_sources(sorted(package.glob("*.py")))
    imported = sorted(
        {name.decode() for source in own for name in re.findall(rb"from gpvision\.(\S+) import", source)}
    )
    others = _kernel_sources(Path(__file__).parent / f"{name.replace('.', '/')}.py" for name in imported)
    return hashlib.sha256(b"".join(own + others)).hexdigest()[:16]


def _kernel_sources(paths: Iterable[Path]) -> list[bytes]:
    sources = (path.read_bytes() for path in paths if path.is_file())
    return [source for source in sources if b"gpvision.jit" in source or b"numba" in source]
