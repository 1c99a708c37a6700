"""Genetic programming for vision. Each name below is imported on first use, so that commands start quickly."""

from pkgutil import resolve_name
from typing import Any

from gpvision.opencv_builds import warn_of_clash

__version__ = "0.2.0"

_EXPORTS = {
    "GPClassifier": "gp.estimators:GPClassifier",
    "GPRegressor": "gp.estimators:GPRegressor",
    "InputError": "errors:InputError",
    "Run": "harness.store.reading:Run",
    "apply": "harness.commands:apply",
    "bench": "harness.bench:bench",
    "data_sets": "harness.sources.downloads:data_sets",
    "compare": "analysis.comparing:compare",
    "demo": "harness.commands:demo",
    "download": "harness.sources.downloads:download",
    "evaluate": "harness.commands:evaluate",
    "explorer": "explore.commands:explorer",
    "export": "explore.commands:export",
    "frames": "harness.commands:frames",
    "load": "harness.models:load_model",
    "register": "harness.registry:register",
    "run": "harness.run.runner:run",
    "save": "harness.models:save_model",
    "tables": "analysis.reproducing:tables",
    "train": "harness.commands:train",
}
__all__ = sorted(_EXPORTS)

warn_of_clash()


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.{_EXPORTS[name]}")
