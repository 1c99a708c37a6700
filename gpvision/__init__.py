"""Genetic programming for vision. `__init__.pyi` lists the public names, and each is imported on first use."""

import lazy_loader

from gpvision.opencv_builds import warn_of_clash

__version__ = "0.2.0"
DEFAULT_TASK = "motion"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

warn_of_clash()
