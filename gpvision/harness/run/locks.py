"""Locks between processes, which the system frees if their holder is killed."""

import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from filelock import FileLock


def can_lock(folder: Path) -> bool:
    """Some network and FUSE file systems have no `flock`, and filelock may take that for a lock that is held."""
    if sys.platform == "win32":
        return True
    import fcntl

    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(prefix=".", dir=folder) as probe:
        try:
            fcntl.flock(probe, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True


def lock_if_possible(path: Path) -> AbstractContextManager[Any]:
    return FileLock(path) if can_lock(path.parent) else nullcontext()
