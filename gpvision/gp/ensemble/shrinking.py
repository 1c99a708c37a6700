"""Backward elimination: from a boosted team to ever smaller ones, of which the best for its size is kept.

A step drops a tree, or puts a smaller one from its Pareto front in its place: whichever costs least for each node
that it saves. Steps are judged on the loss's quadratic model, which is made anew whenever a team is recorded.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gpvision.gp.ensemble.linear import fit_linear, fit_logistic, log_loss
from gpvision.gp.ensemble.team import Team, clipped
from gpvision.gp.kernels.normal_equations import normal_equations, probabilities, solve
from gpvision.gp.program import Program, outputs_of
from gpvision.jit import kernel

# Each recorded team has at most this share of the last one's nodes.
STEP = 0.88
MOST_CASES, MOST_CANDIDATES = 4096, 160


class Candidate(NamedTuple):
    """A program that may take a member's place. `rank` is its place on that member's front; None for its own."""

    member: int
    rank: int | None
    program: Program
    limits: np.ndarray


class Fit(NamedTuple):
    coefficients: np.ndarray
    scores: np.ndarray
    loss: float


# From features, the rows that they are of, those rows' weights, and coefficients to start from.
Fitter = Callable[[np.ndarray, Any, np.ndarray, np.ndarray], Fit]


def fitter(targets: np.ndarray, *, classify: bool, ridge: float) -> Fitter:
    def fit(features: np.ndarray, rows: Any, weights: np.ndarray, start: np.ndarray) -> Fit:
        if classify:
            coefficients, scores = fit_logistic(features, targets[rows], weights, ridge, start)
            return Fit(coefficients, scores, log_loss(scores, targets[rows], weights))
        coefficients, scores = fit_linear(features, targets[rows], weights)
        return Fit(coefficients, scores, float((weights * (targets[rows] - scores) ** 2).sum()))

    return fit


def shrunk(
    team: Team,
    cases: Any,
    targets: np.ndarray,
    weights: np.ndarray,
    *,
    classify: bool,
    ridge: float,
    parsimony: float,
    max_nodes: int | None,
) -> Team:
    """The team of least `loss · (1 + parsimony) ^ size` within `max_nodes`, with the smaller ones as its front."""
    fit, candidates = fitter(targets, classify=classify, ridge=ridge), list(_candidates(team))
    scores = team(cases)[:, 0].astype(np.float64)
    rows, sample_weights = _sample(targets - (probabilities(scores) if classify else scores), weights)
    features = _features(candidates, cases.take(rows))
    path = list(
        _path(
            candidates,
            features,
            targets[rows],
            sample_weights,
            lambda *given: fit(given[0], rows, sample_weights, given[1]),
            classify,
            np.r_[team.bias, team.weights[:, 0]],
        )
    )
    sizes = np.array([sum(len(candidates[k].program) for k in chosen) for chosen, _ in path])
    losses = np.array([each.loss for _, each in path])
    costs = np.log(losses + 1e-300) + sizes * np.log1p(parsimony)
    best = int(np.argmin(np.where(sizes <= max(max_nodes or np.inf, sizes[-1]), costs, np.inf)))
    worst = fit(features[:0], rows, sample_weights, np.zeros(1)).loss or 1
    front = [
        _team([candidates[k] for k in chosen], each.coefficients).summary((each.loss - losses[best]) / worst)
        for chosen, each in path[:best:-1]
    ]
    if best:
        kept = [candidates[k] for k in path[best][0]]
        coefficients = fit(
            _features(kept, cases), slice(None), weights, path[best][1].coefficients
        ).coefficients
        team = replace(
            _team(kept, coefficients),
            evolutions=[team.evolutions[each.member].up_to(each.rank) for each in kept],
        )
    return replace(team, smaller=front)


def _candidates(team: Team) -> Iterator[Candidate]:
    """The members first, in order, and then evenly many of each one's smaller programs."""
    yield from (
        Candidate(k, None, *pair) for k, pair in enumerate(zip(team.programs, team.limits, strict=True))
    )
    count = max(2, MOST_CANDIDATES // len(team.programs) - 1)
    for member, evolution in enumerate(team.evolutions):
        smaller = sum(len(program) < len(team.programs[member]) for program in evolution.front)
        for rank in np.unique(np.geomspace(1, smaller, count).astype(int) - 1).tolist() if smaller else ():
            assert evolution.stand_ins is not None
            yield Candidate(member, rank, evolution.front[rank], evolution.stand_ins[rank, :2])


def _features(candidates: list[Candidate], cases: Any) -> np.ndarray:
    programs = [each.program for each in candidates]
    outputs = clipped(
        outputs_of(programs, programs[0].language, cases), np.array([each.limits for each in candidates])
    )
    return np.nan_to_num(outputs, posinf=0, neginf=0)


def _team(candidates: list[Candidate], coefficients: np.ndarray) -> Team:
    limits = np.array([each.limits for each in candidates])
    return Team([each.program for each in candidates], limits, coefficients[1:, np.newaxis], coefficients[:1])


def _sample(errors: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Half of it drawn by error, and half evenly, since a smaller team errs in new places."""
    importance = weights * (np.abs(errors) + np.average(np.abs(errors), weights=weights) + 1e-300)
    odds = (
        np.minimum(MOST_CASES * importance / importance.sum(), 1)
        if len(errors) > MOST_CASES
        else 1.0 * (weights > 0)
    )
    rows = np.flatnonzero(np.diff(np.floor(np.cumsum(odds) + 0.5), prepend=0))
    return rows, weights[rows] / odds[rows]


def _path(
    candidates: list[Candidate],
    features: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    fit: Callable[[np.ndarray, np.ndarray], Fit],
    classify: bool,
    start: np.ndarray,
) -> Iterator[tuple[np.ndarray, Fit]]:
    """Teams as indices of candidates, largest first, each with its fit."""
    members, sizes = np.array([[each.member, len(each.program)] for each in candidates]).T.copy()
    centred = features - np.average(features, axis=1, weights=weights, keepdims=True)
    design, chosen = np.vstack((np.ones(len(weights)), centred)), np.arange(len(start) - 1)
    while True:
        yield chosen, (fitted := fit(features[chosen], start))
        chances = probabilities(fitted.scores) if classify else fitted.scores
        curvature = weights * (chances * (1 - chances) if classify else 1)
        gram, moment = normal_equations(
            design, curvature, curvature * fitted.scores + weights * (targets - chances)
        )
        fewer = _eliminate(gram, moment, chosen, members, sizes, STEP * sizes[chosen].sum())
        if np.array_equal(fewer, chosen):
            return
        chosen, start = fewer, _solution(gram, moment, fewer)
        start[0] -= start[1:] @ (features - centred)[chosen, 0]


@kernel
def _solution(gram: np.ndarray, moment: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    rows = np.concatenate((np.zeros(1, np.int64), chosen + 1))
    part = np.empty((len(rows), len(rows)))
    for i in range(len(rows)):
        for j in range(len(rows)):
            part[i, j] = gram[rows[i], rows[j]]
    return solve(part, moment[rows], 1e-7)


@kernel
def _explained(gram: np.ndarray, moment: np.ndarray, chosen: np.ndarray) -> float:
    solution = _solution(gram, moment, chosen)
    total = solution[0] * moment[0]
    for place in range(len(chosen)):
        total += solution[place + 1] * moment[chosen[place] + 1]
    return total


@kernel
def _eliminate(
    gram: np.ndarray,
    moment: np.ndarray,
    chosen: np.ndarray,
    members: np.ndarray,
    sizes: np.ndarray,
    goal: float,
) -> np.ndarray:
    """Take steps until the size is `goal` or less, or until none is left to take."""
    while sizes[chosen].sum() > goal:
        before, best, least = _explained(gram, moment, chosen), chosen, np.inf
        for place, own in enumerate(chosen):
            # A member's own index stands for dropping it.
            for other in np.flatnonzero(members == members[own]):
                saved = sizes[own] - (sizes[other] if other != own else 0)
                if saved > 0 and (other != own or len(chosen) > 1):
                    trial = chosen.copy()
                    trial[place] = other
                    trial = trial if other != own else chosen[chosen != own]
                    price = (before - _explained(gram, moment, trial)) / saved
                    if price < least:
                        best, least = trial, price
        if least == np.inf:
            break
        chosen = best
    return chosen
