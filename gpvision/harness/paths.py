"""Paths to data in a config."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, ValidationInfo


@dataclass
class PathSearch:
    """Where relative paths start, and the paths found so far."""

    base: Path = field(default_factory=Path)
    found: list[Path] = field(default_factory=list)


def _locate(path: Path, info: ValidationInfo) -> Path:
    search = info.context or PathSearch()
    data_root = os.environ.get("GPVISION_DATA")
    for root in (search.base, *([Path(data_root)] if data_root else [])):
        if (candidate := root / path.expanduser()).exists():
            search.found.append(candidate.resolve())
            return candidate.resolve()
    if path.is_absolute():
        raise ValueError(f"{path} does not exist")
    elsewhere = f"nor under $GPVISION_DATA ({data_root})" if data_root else "and $GPVISION_DATA is not set"
    raise ValueError(f"{path} is not in {search.base.resolve()}, {elsewhere}")


# Looked up beside the config, then under $GPVISION_DATA. The run records its checksum.
DataPath = Annotated[Path, AfterValidator(_locate)]


def checksum(path: Path, pattern: str = "*") -> str:
    """SHA-256 over a file's content, or over the names and contents of a folder's files."""
    total = hashlib.sha256()
    for file in sorted(path.rglob(pattern)) if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as content:
                total.update(file.relative_to(path).as_posix().encode(errors="surrogateescape"))
                total.update(hashlib.file_digest(content, "sha256").digest())
    return total.hexdigest()
