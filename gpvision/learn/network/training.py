"""Backpropagation, Quickprop, Levenberg–Marquardt and Adam."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from gpvision.errors import InputError
from gpvision.learn.network.model import Network
from gpvision.learn.network.objective import Loss, Objective
from gpvision.settings import Count, NonNegative, Positive, Settings
from gpvision.threads import repeatable_sums

Trainer = Literal["backpropagation", "quickprop", "levenberg-marquardt", "adam"]

_LEARNING_RATES = {"backpropagation": 0.02, "quickprop": 2.0, "adam": 0.003}
_QUICKPROP_GROWTH = 1.75
_ADAM_MEMORY = 0.999


class TrainingSettings(Settings):
    """A method that trains a network inherits these, and overrides the defaults."""

    trainer: Trainer = "backpropagation"
    """backpropagation, quickprop, levenberg-marquardt or adam."""
    epochs: Count = 200
    """The most passes over the cases."""
    target_error: NonNegative = 0.0
    """Training stops once the mean error on the training cases is this low."""
    learning_rate: Positive | None = None
    """By default 0.02 for backpropagation, 2 for Quickprop (divided by the fan-in) and 0.003 for Adam."""
    momentum: Annotated[float, Field(ge=0, lt=1)] = 0.9
    """How much of a step carries over to the next, in backpropagation and Adam."""
    batch_size: Count | None = 64
    """Cases for each step of backpropagation and Adam; null for all of them."""
    weight_decay: NonNegative = 0.0
    """Half of this times the sum of the squared weights is minimised along with the error."""


def train(
    network: Network,
    inputs: ArrayLike,
    targets: ArrayLike,
    settings: TrainingSettings,
    *,
    weights: ArrayLike | None = None,
    loss: Loss = "squared",
    seed: int | np.random.Generator = 0,
) -> np.ndarray:
    """Train the network in place from its present weights. Returns the error at first and after each epoch.

    `cross_entropy` takes linear outputs as log-odds: one output with targets of 0 to 1, or a softmax with
    targets that sum to 1. Adam without a `target_error` gives its batches' mean error for all epochs but the
    last, which saves a quarter of the time.
    """
    objective = Objective.of(network, inputs, targets, weights, loss)
    errors: list[float] = []

    def record(error: float) -> None:
        if not np.isfinite(error):
            raise InputError(f"{settings.trainer} diverged in epoch {len(errors)}; lower learning_rate")
        errors.append(error)
        if error <= settings.target_error or len(errors) > settings.epochs:
            raise _Finished

    with repeatable_sums(), np.errstate(over="ignore", invalid="ignore"), suppress(_Finished):
        if settings.trainer == "levenberg-marquardt":
            from gpvision.learn.network.marquardt import levenberg_marquardt  # scipy.optimize loads slowly.

            levenberg_marquardt(objective, settings.weight_decay, settings.epochs, record)
        else:
            for error in _DESCENTS[settings.trainer](objective, settings, np.random.default_rng(seed)):
                record(error)
    return np.array(errors)


class _Finished(Exception):
    """Leaves a trainer; MINPACK has no other way to be stopped."""


def _backpropagation(
    objective: Objective, settings: TrainingSettings, rng: np.random.Generator
) -> Iterator[float]:
    weights, rate = objective.network.weights, _learning_rate(settings)
    step = np.zeros_like(weights)
    while True:
        yield objective.error()
        for _, gradient in _batches(objective, settings, rng):
            step = settings.momentum * step - rate * gradient
            weights += step


def _adam(objective: Objective, settings: TrainingSettings, rng: np.random.Generator) -> Iterator[float]:
    """Kingma and Ba 2015, with a rate that falls along a half cosine over the epochs."""
    weights, steps = objective.network.weights, count(1)
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    yield objective.error()
    for epoch in count():
        rate = _learning_rate(settings) * float(1 + np.cos(np.pi * epoch / settings.epochs)) / 2
        errors = []
        for (error, gradient), step in zip(_batches(objective, settings, rng), steps, strict=False):
            errors.append(error)
            # The offsets keep the averages of dead units out of the denormal range, where a CPU crawls.
            mean += (1 - settings.momentum) * (gradient - mean) + np.sign(mean) * np.float32(1e-30)
            square += (1 - _ADAM_MEMORY) * (gradient * gradient + np.float32(1e-16) - square)
            unbiased = (1 - _ADAM_MEMORY**step) ** 0.5 / (1 - settings.momentum**step)
            weights -= rate * unbiased * mean / np.sqrt(square)
        may_stop = settings.target_error or epoch + 1 == settings.epochs
        yield objective.error() if may_stop else float(np.mean(errors))


def _quickprop(objective: Objective, settings: TrainingSettings, _: np.random.Generator) -> Iterator[float]:
    """Fahlman 1988: each weight jumps to the bottom of the parabola through its last two slopes."""
    weights = objective.network.weights
    rate = _learning_rate(settings) / objective.network.fan_in()
    step, previous = np.zeros_like(weights), np.zeros_like(weights)
    while True:
        error, gradient = objective.error_and_gradient()
        yield error
        slope, heading = -gradient - settings.weight_decay * weights, np.sign(step)
        # The bottom is beyond the cap, or there is none, unless the slope has fallen by enough.
        near = heading * slope < heading * previous * (_QUICKPROP_GROWTH / (1 + _QUICKPROP_GROWTH))
        growth = np.full_like(weights, _QUICKPROP_GROWTH)
        np.divide(slope, previous - slope, out=growth, where=near & (previous != slope))
        descent = rate * slope * (heading * slope >= 0)
        step = step * growth.clip(-_QUICKPROP_GROWTH, _QUICKPROP_GROWTH) + descent
        weights += step
        previous = slope


def _batches(
    objective: Objective, settings: TrainingSettings, rng: np.random.Generator
) -> Iterator[tuple[float, np.ndarray]]:
    """The error and the gradient of each batch of one epoch. They are of nearly equal size."""
    cases = len(objective.inputs)
    batches = -(-cases // (settings.batch_size or cases))
    for rows in np.array_split(rng.permutation(cases), batches) if batches > 1 else [slice(None)]:
        error, gradient = objective.error_and_gradient(rows)
        yield error, gradient + settings.weight_decay * objective.network.weights


def _learning_rate(settings: TrainingSettings) -> float:
    return settings.learning_rate or _LEARNING_RATES[settings.trainer]


_DESCENTS = {"backpropagation": _backpropagation, "quickprop": _quickprop, "adam": _adam}
