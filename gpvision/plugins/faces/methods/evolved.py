"""The cascade of evolved region programs, on the paper's windows."""

from gpvision.plugins.faces.geometry import TIGHT
from gpvision.vision.windows.augment import Augmentation
from gpvision.vision.windows.cascade import EvolvedCascade


class FaceCascade(EvolvedCascade):
    """Evolved region programs on the paper's windows, with non-faces mined for each stage of a cascade."""

    framing = TIGHT
    usual_threshold = 5.0
    augmentation = Augmentation(mirror=True, turn=6, shift=0.03, zoom=0.09, light=0.5)
