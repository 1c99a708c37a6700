"""Backpropagation, Quickprop, Levenberg–Marquardt and Adam."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import count
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field
from scipy.optimize import leastsq
from threadpoolctl import ThreadpoolController

from gpvision.errors import InputError
from gpvision.learn.network.model import Network
from gpvision.learn.network.objective import Loss, Objective
from gpvision.settings import Count, NonNegative, Positive, Settings

Trainer = Literal["backpropagation", "quickprop", "levenberg-marquardt", "adam"]

MAX_JACOBIAN_VALUES = 2**26
_LEARNING_RATES = {"backpropagation": 0.02, "quickprop": 2.0, "adam": 0.003}
_QUICKPROP_GROWTH = 1.75
_ADAM_MEMORY = 0.999

_thread_pools = cache(ThreadpoolController)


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
    targets that sum to 1.
    """
    objective = Objective.of(network, inputs, targets, weights, loss)
    errors: list[float] = []

    def record(error: float) -> None:
        if not np.isfinite(error):
            raise InputError(f"{settings.trainer} diverged in epoch {len(errors)}; lower learning_rate")
        errors.append(error)
        if error <= settings.target_error or len(errors) > settings.epochs:
            raise _Finished

    # BLAS sums in an order that depends on its number of threads.
    with _thread_pools().limit(limits=1), np.errstate(over="ignore", invalid="ignore"), suppress(_Finished):
        if settings.trainer == "levenberg-marquardt":
            _levenberg_marquardt(objective, settings, record)
        else:
            for error in _DESCENTS[settings.trainer](objective, settings, np.random.default_rng(seed)):
                record(error)
    return np.array(errors)


class _Finished(Exception):
    """Leaves a trainer; MINPACK has no other way to be stopped."""


def _backpropagation(
    objective: Objective, settings: TrainingSettings, random: np.random.Generator
) -> Iterator[float]:
    weights, rate = objective.network.weights, _learning_rate(settings)
    step = np.zeros_like(weights)
    while True:
        yield objective.error()
        for gradient in _batch_gradients(objective, settings, random):
            step = settings.momentum * step - rate * gradient
            weights += step


def _adam(objective: Objective, settings: TrainingSettings, random: np.random.Generator) -> Iterator[float]:
    """Kingma and Ba 2015, with a rate that falls along a half cosine over the epochs."""
    weights, steps = objective.network.weights, count(1)
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    for epoch in count():
        yield objective.error()
        rate = _learning_rate(settings) * float(1 + np.cos(np.pi * epoch / settings.epochs)) / 2
        for gradient, step in zip(_batch_gradients(objective, settings, random), steps, strict=False):
            # The offsets keep the averages of dead units out of the denormal range, where a CPU crawls.
            mean += (1 - settings.momentum) * (gradient - mean) + np.sign(mean) * np.float32(1e-30)
            square += (1 - _ADAM_MEMORY) * (gradient * gradient + np.float32(1e-16) - square)
            unbiased = (1 - _ADAM_MEMORY**step) ** 0.5 / (1 - settings.momentum**step)
            weights -= rate * unbiased * mean / np.sqrt(square)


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
        step = step * growth.clip(-_QUICKPROP_GROWTH, _QUICKPROP_GROWTH) + rate * slope * (
            heading * slope >= 0
        )
        weights += step
        previous = slope


def _levenberg_marquardt(
    objective: Objective, settings: TrainingSettings, record: Callable[[float], None]
) -> None:
    if objective.loss != "squared":
        raise InputError("levenberg-marquardt minimises only squared errors; choose another trainer")
    links = objective.network.links()
    if (objective.targets.size + links.sum()) * links.size > MAX_JACOBIAN_VALUES:
        raise InputError(
            f"{links.sum():,} weights on {len(objective.targets):,} cases are too many for "
            "levenberg-marquardt; choose another trainer"
        )
    trial = replace(objective, network=objective.network.astype(np.float64))
    network, scale = trial.network, np.sqrt(objective.weights / objective.targets.size, dtype=np.float64)
    # One more residual for each weight is its decay. MINPACK needs no fewer residuals than weights, too.
    decay = np.sqrt(settings.weight_decay / 2)
    accepted = np.empty(0)

    def residuals(values: np.ndarray) -> np.ndarray:
        network.weights[links] = values
        return np.append(scale * (network(trial.inputs) - trial.targets), decay * values)

    def accept(values: np.ndarray) -> None:
        nonlocal accepted
        network.weights[links] = values
        if not np.array_equal(values, accepted):
            accepted = values.copy()
            objective.network.weights[:] = network.weights
            record(trial.error())

    def jacobian(values: np.ndarray) -> np.ndarray:
        # MINPACK asks for derivatives only where a step has succeeded, which ends an epoch.
        accept(values)
        slopes = scale[..., None] * network.jacobian(network.activations(trial.inputs))
        return np.vstack([slopes.reshape(-1, len(values)), decay * np.eye(len(values))])

    # Equal scales and a short first step keep the sigmoids from saturating at once.
    start = network.weights[links]
    options = {"diag": np.ones(len(start)), "factor": 0.1, "maxfev": 100 * settings.epochs}
    accept(leastsq(residuals, start, Dfun=jacobian, full_output=True, **options)[0])


def _batch_gradients(
    objective: Objective, settings: TrainingSettings, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """One epoch, in batches of nearly equal size."""
    cases = len(objective.inputs)
    batches = -(-cases // (settings.batch_size or cases))
    for rows in np.array_split(random.permutation(cases), batches) if batches > 1 else [slice(None)]:
        yield objective.error_and_gradient(rows)[1] + settings.weight_decay * objective.network.weights


def _learning_rate(settings: TrainingSettings) -> float:
    return settings.learning_rate or _LEARNING_RATES[settings.trainer]


_DESCENTS = {"backpropagation": _backpropagation, "quickprop": _quickprop, "adam": _adam}
