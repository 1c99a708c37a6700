"""Paths to data in a config."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, ValidationInfo

from gpvision.errors import MissingDataError, refuse_urls


@dataclass
class PathSearch:
    """Where relative paths start. `found` maps each path found so far to what was written for it."""

    base: Path = field(default_factory=Path)
    found: dict[Path, Path] = field(default_factory=dict)


def locate(path: Path, base: Path) -> Path:
    data_root = os.environ.get("GPVISION_DATA")
    for root in (base, *([Path(data_root)] if data_root else [])):
        if (candidate := root / path.expanduser()).exists():
            return candidate.resolve()
    refuse_urls(path)
    if path.is_absolute():
        raise MissingDataError(f"{path} does not exist")
    elsewhere = f"nor under $GPVISION_DATA ({data_root})" if data_root else "and $GPVISION_DATA is not set"
    raise MissingDataError(f"{path} is not in {base.resolve()}, {elsewhere}; see `gpvision data`")


def _find(path: Path, info: ValidationInfo) -> Path:
    search = info.context or PathSearch()
    found = locate(path, search.base)
    search.found[found] = path
    return found


# Looked up beside the config, then under $GPVISION_DATA. The run records its checksum.
DataPath = Annotated[Path, AfterValidator(_find)]


def with_paths(settings: Any, stand_ins: Mapping[Path, str]) -> Any:
    """Plain settings with something else in the place of those paths."""
    if isinstance(settings, dict):
        return {key: with_paths(each, stand_ins) for key, each in settings.items()}
    if isinstance(settings, list):
        return [with_paths(each, stand_ins) for each in settings]
    return stand_ins.get(Path(settings), settings) if isinstance(settings, str) else settings
