"""The two ways of scoring: folds, and test-then-train."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from gpvision.errors import InputError
from gpvision.harness.contracts import Scores
from gpvision.harness.progress import track
from gpvision.plugins.prototypes.rows import Rows


def deal_folds(rows: Rows, count: int, seed: int) -> np.ndarray:
    """Each row's fold. The distinct rows are shuffled, sorted by class and dealt in turn.

    scikit-learn's StratifiedGroupKFold does the same job, but takes longer than most methods do to fit.
    """
    _, firsts, groups = np.unique(rows.values.to_numpy(), axis=0, return_index=True, return_inverse=True)
    shuffled = np.random.default_rng(seed).permutation(len(firsts))
    dealt = shuffled[np.argsort(rows.labels[firsts][shuffled], kind="stable")]
    return (np.argsort(dealt) % count)[groups]


def score_folds(new_method: Callable[[], Any], rows: Rows, tests: list[np.ndarray]) -> Scores:
    """Pooled over the folds, each given as a mask of its test rows."""
    right = tested = kept = trained = 0
    seconds = 0.0
    for test in track(tests, "folds", len(tests)):
        training, model = rows.take(~test), new_method()
        started = time.perf_counter()
        model.fit(*training)
        seconds += time.perf_counter() - started
        right += (model.predict(rows.values[test]) == rows.labels[test]).sum()
        tested += test.sum()
        kept += getattr(model, "kept_", len(training.labels))
        trained += len(training.labels)
    return {"accuracy": right / tested, "kept": kept / trained, "fit_seconds": seconds / len(tests)}


def follow_stream(model: Any, rows: Rows, warm_up: float) -> pd.Series:
    """Whether each row after the warm-up was answered correctly before it was learnt, by its number from 1."""
    start, total = max(int(warm_up * len(rows.labels)), 1), len(rows.labels)
    if start == total:
        raise InputError("a stream needs at least two rows")
    model.fit(*rows.take(slice(start)))
    return pd.Series(prequential(model, rows.take(slice(start, None))), range(start + 1, total + 1))


def prequential(model: Any, rows: Rows) -> list[bool]:
    """Test, then train: whether the model answered each row correctly before it learnt it."""
    if not hasattr(model, "learn_one"):
        raise InputError(
            f"{type(model).__name__} cannot learn row by row; use `only_on` to keep it from a stream"
        )
    right = []
    for row, label in zip(rows.values.to_numpy(), rows.labels, strict=True):
        right.append(model.predict_one(row) == label)
        model.learn_one(row, label)
    return right
