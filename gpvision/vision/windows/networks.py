"""Training a convolutional network on freshly varied positives, and on the negatives that it finds hardest."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from gpvision.harness.progress import track
from gpvision.learn.convolution import Convolution, ConvolutionalNetwork, OrthogonalDescent
from gpvision.vision.windows.augment import Augmentation
from gpvision.vision.windows.cutouts import plain_windows
from gpvision.vision.windows.integral import standardised

# Positives in a batch, and as many negatives.
HALF_BATCH = 96
FIRST_RATE, WEIGHT_DECAY = 0.02, 0.03
# At these shares of the way, the network scores all negatives, and from then on meets the harder ones more.
REVIEWS = (0.2, 0.5)


def train_network(
    plan: Sequence[Convolution],
    positives: np.ndarray,
    negatives: np.ndarray,
    augmentation: Augmentation,
    steps: int,
    rng: np.random.Generator,
) -> ConvolutionalNetwork:
    """Both classes are varied alike, so that no trace of a change gives the class away."""
    network = ConvolutionalNetwork.random(plan, rng)
    descent = OrthogonalDescent(network, WEIGHT_DECAY)
    truth = np.repeat(np.array([1, 0], np.float32), HALF_BATCH)
    positive_rows = rng.integers(len(positives), size=(steps, HALF_BATCH))
    negative_rows = rng.integers(len(negatives), size=(steps, HALF_BATCH))
    reviews = {round(share * steps) for share in REVIEWS}
    for step in track(range(steps), "training a network", steps):
        if step in reviews:
            negative_rows = rng.choice(len(negatives), negative_rows.shape, p=_chances(network, negatives))
        batch = np.concatenate((positives[positive_rows[step]], negatives[negative_rows[step]]))
        windows = augmentation.windows(batch, np.arange(len(batch)), network.side, 1.0, rng)
        descent.step(standardised(windows), truth, FIRST_RATE * (1 - step / steps))
    return network


def _chances(network: ConvolutionalNetwork, negatives: np.ndarray) -> np.ndarray:
    """Three quarters go by how much each looks like a positive, and the rest to all alike."""
    parts = np.array_split(negatives, 1 + len(negatives) // 1024)
    odds = np.concatenate([network(standardised(plain_windows(part, network.side, 1.0))) for part in parts])
    hardness = np.sqrt(expit(odds.clip(-30, None), dtype=np.float64))
    return 0.75 * hardness / hardness.sum() + 0.25 / len(hardness)
