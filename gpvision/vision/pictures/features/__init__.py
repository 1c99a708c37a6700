"""Evolved programs that turn a picture into features, ahead of a linear classifier."""

from gpvision.vision.pictures.features.descriptors import DESCRIPTORS, register_descriptor
from gpvision.vision.pictures.features.programs import feature_set

__all__ = ["DESCRIPTORS", "feature_set", "register_descriptor"]
