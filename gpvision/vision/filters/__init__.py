"""Image operations that evolution combines: typed primitives on planes, and how their trees are run."""

from gpvision.vision.filters.primitives import FILTERS, Angle, Size, parameter, register_filter

__all__ = ["FILTERS", "Angle", "Size", "parameter", "register_filter"]
