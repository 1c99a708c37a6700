"""Writing a file so that it appears whole or not at all, and so that a failure loses no earlier one."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from gpvision.errors import InputError

_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/[0-9]+")


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a terminal or the like, or a name such as /dev/stdout, wherever that leads."""
    return bool(_DESCRIPTOR.fullmatch(str(path))) or path.is_fifo() or path.is_char_device()


@contextmanager
def writing(path: str | Path) -> Iterator[None]:
    """Report a failure to write `path`, such as a full disk, as the user's to fix."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); choose another place") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path, which takes the place of `path`, or is poured into a stream, if the block succeeds."""
    try:
        if is_stream(path):
            with TemporaryDirectory() as folder:
                yield (draft := Path(folder, path.name))
                with draft.open("rb") as content, path.open("ab") as stream:
                    shutil.copyfileobj(content, stream)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{uuid4().hex[:8]}.draft{path.suffix}")
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        # It would name the draft, or on a full disk no file at all.
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


def write_whole(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def set_aside(present: Callable[[], list[Path]]) -> Iterator[None]:
    """Hide the files that `present` lists, and delete them after the block.

    If it fails, they return in place of those that `present` lists by then. An interruption is no failure.
    """
    hidden, moved = f".replaced-{uuid4().hex[:8]}", {}
    begun = False
    try:
        for path in present():
            (path.parent / hidden).mkdir(exist_ok=True)
            moved[path] = path.rename(path.parent / hidden / path.name)
        begun = True
        yield
    except BaseException as error:
        if moved and (isinstance(error, Exception) or not begun):
            for path in present() if begun else ():
                path.unlink()
            for path, aside in moved.items():
                aside.replace(path)
        _remove_parents(moved.values())  # Not in a `finally`: a file that failed to return must stay.
        raise
    _remove_parents(moved.values())


def _remove_parents(paths: Iterable[Path]) -> None:
    for folder in {path.parent for path in paths}:
        shutil.rmtree(folder)


def unused(path: Path) -> Path:
    """`path`, or if that is taken, the first free one of NAME-2, NAME-3 and so on."""
    others = (path.with_stem(f"{path.stem}-{copy}") for copy in count(2))
    return next(each for each in chain([path], others) if not os.path.lexists(each))


def remove_drafts(folder: Path) -> None:
    """Those that a killed process left behind."""
    for draft in folder.rglob(f".{'[0-9a-f]' * 8}.draft*"):
        draft.unlink(missing_ok=True)
