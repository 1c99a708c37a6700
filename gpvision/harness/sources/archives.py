"""Taking files out of a zip or tar archive that is not trusted."""

import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from gpvision.errors import InputError
from gpvision.files import replacing

MAX_BYTES = 2**32
MAX_MEMBERS = 200_000


def unpack(archive: Path, take: str, folder: Path) -> None:
    """Write each plain file whose name ends in a match of `take`. The match is its path within `folder`."""
    total = 0
    try:
        for count, (name, size, opener) in enumerate(_members(archive), start=1):
            total += size
            if total > MAX_BYTES or count > MAX_MEMBERS:
                raise InputError(
                    f"it unpacks to more than the limit of {MAX_BYTES / 2**30:g} GB or {MAX_MEMBERS:,} files"
                )
            match = re.search(f"(?:{take})$", name)
            if opener and match and not re.search(r"(^|/)(\.[^./]|__MACOSX/)", name):
                target = folder / match[0]
                if not target.resolve().is_relative_to(folder.resolve()):
                    raise InputError(f"its file {name} would land outside the folder")
                with opener() as source, replacing(target) as draft, draft.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError):
        raise InputError("it is damaged, or is not a zip or tar archive") from None
    if not folder.exists():
        raise InputError("it holds none of the expected files")


def _members(archive: Path) -> Iterator[tuple[str, int, Callable[[], Any] | None]]:
    """Each member's name and size and, for a plain file, how to open it. No more than that size can be read."""
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                yield entry.filename, entry.file_size, None if entry.is_dir() else partial(zipped.open, entry)
    else:
        with tarfile.open(archive) as tar:
            for member in tar:
                yield member.name, member.size, partial(tar.extractfile, member) if member.isfile() else None
