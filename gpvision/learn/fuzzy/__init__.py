"""Fuzzy sets, Mamdani inference and fuzzy c-means."""

from gpvision.learn.fuzzy.cmeans import c_means
from gpvision.learn.fuzzy.mamdani import Mamdani, Variable
from gpvision.learn.fuzzy.sets import Corners, centroid, membership, partition

__all__ = ["Corners", "Mamdani", "Variable", "c_means", "centroid", "membership", "partition"]
