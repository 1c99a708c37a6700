"""A model's whole path from picture to mask as standalone code, with one emitter for each target."""

from pkgutil import resolve_name
from typing import Any


def source_code(pipeline: Any, target: str) -> str:
    """A `Pipeline` as "python" or "c"."""
    return resolve_name(f"{__name__}.{target}:source")(pipeline)
