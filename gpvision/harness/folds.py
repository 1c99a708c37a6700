"""Cross-validation that keeps related samples together."""

import hashlib
import logging
import warnings
from collections.abc import Hashable, Sequence

import numpy as np

from gpvision.errors import InputError

log = logging.getLogger(__name__)

HELD_OUT_FOLDS = 5


def fingerprint(pixels: np.ndarray) -> bytes:
    """Equal for equal pictures, however their files were saved."""
    return hashlib.sha256(repr(pixels.shape).encode() + pixels.tobytes()).digest()


def joined_groups(*keys: Sequence[Hashable]) -> np.ndarray:
    """A group number for each sample. Samples that agree in any one of the keys are in one group."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, firsts = len(keys[0]), []
    for values in keys:
        first_with: dict[Hashable, int] = {}
        firsts += [first_with.setdefault(value, index) for index, value in enumerate(values)]
    links = coo_array((np.ones(len(firsts)), (np.tile(np.arange(count), len(keys)), firsts)), (count, count))
    return connected_components(links, directed=False)[1]


def grouped_folds(labels: np.ndarray, groups: np.ndarray, count: int, seed: int) -> list[np.ndarray]:
    """For each fold, which samples it tests. Classes are spread evenly, and each is left to train on."""
    from sklearn.model_selection import StratifiedGroupKFold

    sizes = _group_counts(labels, groups)
    if max(sizes.values()) < count:
        raise InputError(
            f"{count} folds need a class with {count} distinct pictures or subjects, and the largest has "
            f"{max(sizes.values())}; add pictures or lower `folds`"
        )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # A rare class may miss some folds.
        splits = list(
            StratifiedGroupKFold(count, shuffle=True, random_state=seed).split(labels, labels, groups)
        )
    for training, _ in splits:
        if missing := sizes.keys() - set(map(str, labels[training])):
            raise InputError(
                f"the class {min(missing)!r} has too few distinct pictures or subjects to both train and "
                "test on; add some"
            )
    return [np.isin(np.arange(len(labels)), tested) for _, tested in splits if len(tested)]


def held_out(labels: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray | None:
    """A fifth of the groups, or a larger share of few, or None and a warning if none can be spared."""
    count = int(np.clip(max(_group_counts(labels, groups).values()), 2, HELD_OUT_FOLDS))
    try:
        folds = grouped_folds(labels, groups, count, seed)
    except InputError:
        log.warning("there are too few distinct pictures or subjects to hold some out, so there is no score")
        return None
    return max(folds, key=lambda tested: len(np.unique(labels[tested])))


def _group_counts(labels: np.ndarray, groups: np.ndarray) -> dict[str, int]:
    return {str(label): len(np.unique(groups[labels == label])) for label in np.unique(labels)}
