"""Simple additive weighting: ratios to the best value, ranks with ties, and how firm the winner is."""

from typing import NamedTuple

import numpy as np

from gpvision.metrics import ratio

# Sums that are equal on paper differ by rounding, which is far less than this share of their size.
TIE = 1e-12


def best_values(values: np.ndarray, costs: np.ndarray) -> np.ndarray:
    return np.where(costs, values.min(axis=0), values.max(axis=0))


def ratios(values: np.ndarray, best: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """x / max for a benefit, and min / x for a cost."""
    return np.where(costs, ratio(best, values), ratio(values, best))


def ranks(scores: np.ndarray) -> np.ndarray:
    """1 for the highest. Equal scores share a rank and the next ones are skipped: 1, 2, 2, 4."""
    return 1 + len(scores) - np.searchsorted(np.sort(scores), scores + TIE * np.abs(scores), side="right")


class Limit(NamedTuple):
    weight: float
    rival: int | None
    """The candidate who draws level there, or None if nobody ever does."""


def weight_limits(rated: np.ndarray, weights: np.ndarray, criterion: int) -> tuple[Limit, Limit]:
    """How far one weight can fall and rise, with the others kept in proportion, before first place changes.

    At weight t a score is t · own + (1 − t) · rest, so the winner's lead over each rival is a straight line.
    """
    weight, others = float(weights[criterion]), np.delete(weights, criterion)
    lowest, highest = Limit(0.0, None), Limit(1.0, None)
    if not others.any():
        return lowest, highest
    own, rest = rated[:, criterion], np.delete(rated, criterion, axis=1) @ others / others.sum()
    winners = np.flatnonzero(ranks(rated @ weights) == 1)
    weakest, strongest = winners[own[winners].argmin()], winners[own[winners].argmax()]
    if own[strongest] - own[weakest] > TIE:
        return Limit(weight, int(weakest)), Limit(weight, int(strongest))
    own_lead, rest_lead = own[strongest] - own, rest[strongest] - rest
    level = ratio(rest_lead, rest_lead - own_lead)
    if len(rivals := np.flatnonzero(rest_lead < -TIE)):
        lowest = Limit(float(level[rivals].max()), int(rivals[level[rivals].argmax()]))
    if len(rivals := np.flatnonzero(own_lead < -TIE)):
        highest = Limit(float(level[rivals].min()), int(rivals[level[rivals].argmin()]))
    return lowest, highest
