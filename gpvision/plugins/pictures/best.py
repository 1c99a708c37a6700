"""The recommended classifier."""

from gpvision.vision.pictures.features.classifier import FeatureClassifier


class ImageClassifier(FeatureClassifier):
    """Evolved programs that filter, crop and describe the picture, ahead of a linear classifier.

    `ImageClassifier().fit(images, labels).predict(images)` gives each whole image one of the labels.
    `programs_` has the programs, and `alterations_` the kinds of altered copies that proved useful.

    Parameters
    ----------
    random_state : int
        The same seed gives the same model.
    programs, max_nodes
        How many programs to evolve, and the most nodes that they may have in all.
    population, generations, filters, descriptors
        These and a few more steer the search. `gpvision list pictures` explains each.
    """
