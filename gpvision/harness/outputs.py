"""The one place that decides whether a path may be written.

- An input is never written to, under any name.
- A video, table or picture may be a user's footage or labels, so it is replaced only with `overwrite`.
- A model, page or export replaces only a file of its own kind.
- A live run adds to what is there.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from gpvision.errors import InputError, refuse_urls
from gpvision.files import is_stream, set_aside, unused

_START_BYTES = 1024


class Kind(NamedTuple):
    """Files that can be made again. One that begins as `start` matches is ours, and is replaced unasked.

    Any other needs both `overwrite` and one of `suffixes`.
    """

    name: str
    suffixes: tuple[str, ...]
    start: bytes


class OutputGuard:
    """One command's inputs and outputs. Claim every output before any work is done; a claim touches nothing."""

    def __init__(self, inputs: Iterable[object] = (), overwrite: bool = False) -> None:
        self.overwrite = overwrite
        self._inputs: dict[tuple[int, int], Path] = {}
        self._picture_folders: dict[tuple[int, int], Path] = {}
        self._claimed: dict[Path, bool] = {}  # Whether each is a file.
        self._above_claimed: set[Path] = set()
        self._files: list[Path] = []
        self._series: list[tuple[Path, str]] = []
        self.protect(inputs)

    def protect(self, inputs: Iterable[object]) -> None:
        """Add inputs. A folder stands for the frames that it is read for, and what is no path is passed over."""
        for path in (Path(each) for each in inputs if isinstance(each, str | os.PathLike)):
            if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a long address.
                self._protect_folder(path)
            elif identity := _identity(path):
                self._inputs[identity] = path

    def protect_pictures_in(self, folders: Iterable[Path]) -> None:
        """Any picture that was added to these would be read as an input too."""
        self._picture_folders |= {identity: folder for folder in folders if (identity := _identity(folder))}

    def written(self) -> list[Path]:
        """The files and folders that were claimed, and now exist."""
        return [path for path in self._claimed if path.exists()]

    def unclaimed(self) -> "OutputGuard":
        """A guard of the same inputs, with no claims yet."""
        guard = OutputGuard(overwrite=self.overwrite)
        guard._inputs, guard._picture_folders = self._inputs, self._picture_folders
        return guard

    def claim(self, path: str | Path, kind: Kind | None = None, *, append: bool = False) -> Path:
        """Refuse a file that may not be written, or with `append` added to."""
        path = _direct(Path(path))
        self._require_new_output(path)
        if path.is_dir() or _real(path) in self._above_claimed:
            raise InputError(f"{path} is a folder; name a file")
        if _identity(path.parent) in self._picture_folders and _is_read_as_frames(path):
            raise InputError(f"{path} would be among the frames of an input; write it to another folder")
        if is_stream(path):
            return path
        _require_writable(path)
        if path.exists() and not append and (path.stat().st_size or not path.is_file()):
            self._require_replaceable(path, kind)
        if not append:
            self._files.append(path)
        return path

    def claim_video(self, path: Path, live: bool) -> Path:
        """Where to write a video. That of a live run that starts again has the time in its name."""
        from gpvision.data.outputs.writers import video_format

        video_format(path := _direct(path))
        if live and path.is_file() and path.stat().st_size and not is_stream(path):
            self._require_new_output(path)
            path = unused(path.with_stem(f"{path.stem}-{_now()}"))
        return self.claim(path)

    def claim_folder(self, folder: Path, names: str = "", *, live: bool = False) -> Path:
        """Where to write a series of files, whose names match the regular expression `names`.

        An earlier series is replaced whole. A live run leaves it, and gets a folder within, named by the time.
        """
        folder = _direct(folder)
        self._require_new_output(folder, is_file=False)
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file; name a folder")
        if _identity(folder) in self._picture_folders:
            raise InputError(f"{folder} holds pictures that are an input; write to another folder")
        _require_writable(folder)
        earlier = _series_in(folder, names)
        if earlier and live:
            return unused(folder / _now())
        for path in earlier:
            self._require_no_input(path)
        if earlier and not self.overwrite:
            raise InputError(
                f"{earlier[0]} exists, and may have been labelled; choose another folder, or add --overwrite"
            )
        self._series.append((folder, names))
        return folder

    @contextmanager
    def replacing(self) -> Iterator[None]:
        """Clear the way for outputs that are written bit by bit. If the block fails, the old ones come back."""

        def present() -> list[Path]:
            files = [path for path in self._files if path.is_file() and path.stat().st_size]
            return files + [path for series in self._series for path in _series_in(*series)]

        with set_aside(present):
            yield

    def _protect_folder(self, folder: Path) -> None:
        from gpvision.data.frames import frames_of_data_set
        from gpvision.data.pictures import list_pictures

        frames = frames_of_data_set(folder)
        if not frames.is_dir():
            self.protect([frames])
        elif pictures := list_pictures(frames):
            self.protect_pictures_in([frames])
            self.protect(pictures)

    def _require_no_input(self, path: Path) -> None:
        if (identity := _identity(path)) in self._inputs and path.is_file():
            source = self._inputs[identity]
            alias = "" if source == path else f", as {source},"
            raise InputError(
                f"{path} is already an input{alias} and would be overwritten; choose another path"
            )

    def _require_new_output(self, path: Path, is_file: bool = True) -> None:
        self._require_no_input(path)
        real = _real(path)
        if real in self._claimed:
            raise InputError(f"{path} is already an output of this command; choose another path")
        if any(self._claimed.get(parent) for parent in real.parents):
            raise InputError(f"{path} would lie within a file that this command writes; choose another path")
        self._claimed[real] = is_file
        self._above_claimed.update(real.parents)

    def _require_replaceable(self, path: Path, kind: Kind | None) -> None:
        if not path.is_file():
            raise InputError(f"{path} is not an ordinary file; choose another path")
        if kind is not None:
            with path.open("rb") as file:
                if re.match(kind.start, file.read(_START_BYTES), re.DOTALL):
                    return
            if path.suffix.lower() not in kind.suffixes:
                raise InputError(f"{path} exists, and is not {kind.name}; choose another path")
        if not self.overwrite:
            raise InputError(f"{path} exists; choose another path, or add --overwrite to replace it")


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for all of a file's names: hard and symbolic links, and other cases of its letters."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links before Python 3.13.


def _direct(path: Path) -> Path:
    """Writing creates missing folders, after which "new/../clip.mp4" is the clip."""
    refuse_urls(path)
    return _real(path) if ".." in path.parts and not path.parent.exists() else path


def _is_read_as_frames(path: Path) -> bool:
    from gpvision.data.pictures import PICTURE_SUFFIXES

    return path.suffix.lower() in PICTURE_SUFFIXES or path.stem == "video"


def _series_in(folder: Path, names: str) -> list[Path]:
    if not (names and folder.is_dir()):
        return []
    return sorted(path for path in folder.iterdir() if re.fullmatch(names, path.name) and path.is_file())


def _require_writable(path: Path) -> None:
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{path}: cannot be written, as it is read-only; choose another path")
    if not path.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{path}: cannot be written, as {folder} is not a folder that takes files")


def _now() -> str:
    return f"{datetime.now():%Y%m%d-%H%M%S}"
