"""Backward elimination: from a boosted team to ever smaller ones, of which the best for its size is kept.

A step drops a tree, or puts a smaller one from its Pareto front in its place: whichever costs least for each node
that it saves. Steps are judged on the loss's quadratic model, which is made anew whenever a team is recorded.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gpvision.arrays import drawn_by
from gpvision.gp.ensemble.linear import Fit, Objective
from gpvision.gp.ensemble.team import Team, clipped
from gpvision.gp.kernels.normal_equations import normal_equations, probabilities, solve
from gpvision.gp.program import Program, outputs_of
from gpvision.jit import kernel

# Each recorded team has at most this share of the last one's nodes.
STEP = 0.88
# What float32 leaves of the targets' variance in a team that is exactly right.
_ROUNDING = 1e-11
MOST_CASES, MOST_CANDIDATES = 4096, 160


class Candidate(NamedTuple):
    """A program that may take a member's place. `rank` is its place on that member's front; None for its own."""

    member: int
    rank: int | None
    program: Program
    limits: np.ndarray


def shrunk(team: Team, cases: Any, objective: Objective, parsimony: float, max_nodes: int | None) -> Team:
    """The best team within `max_nodes`, when each node costs `parsimony`, with the smaller ones as its front.

    A classifier's cost is a share of a constant answer's loss, since more confidence alone changes no answer. In
    regression it is a share of the loss that is left.
    """
    targets, weights, classify, ridge = objective
    candidates, scores = list(_candidates(team)), team(cases)[:, 0].astype(np.float64)
    rows, sample_weights = _sample(targets - (probabilities(scores) if classify else scores), weights)
    sample = Objective(targets[rows], sample_weights, classify, ridge)
    features, most = _features(candidates, cases.take(rows)), max_nodes or team.size
    path = list(_path(candidates, features, sample, np.r_[team.bias, team.weights[:, 0]], most))
    sizes = np.array([sum(len(candidates[k].program) for k in chosen) for chosen, _ in path])
    losses = np.array([fit.loss for _, fit in path]) / (sample.fit(features[:0], np.zeros(1)).loss or 1)
    costs = (losses if classify else np.log(losses + _ROUNDING)) + parsimony * sizes
    best = int(np.argmin(np.where(sizes <= max(most, sizes[-1]), costs, np.inf)))
    front = [
        _team([candidates[k] for k in chosen], fit.coefficients).summary(loss - losses[best])
        for (chosen, fit), loss in zip(path[:best:-1], losses[:best:-1], strict=True)
    ]
    if best:
        kept, start = [candidates[k] for k in path[best][0]], path[best][1].coefficients
        fit = objective.fit(_features(kept, cases), start)
        evolutions = [team.evolutions[each.member].up_to(each.rank) for each in kept]
        team = replace(_team(kept, fit.coefficients), evolutions=evolutions)
    return replace(team, smaller=front)


def _candidates(team: Team) -> Iterator[Candidate]:
    """The members first, in order, and then evenly many of each one's smaller programs."""
    for member, program in enumerate(team.programs):
        yield Candidate(member, None, program, team.limits[member])
    count = max(2, MOST_CANDIDATES // len(team.programs) - 1)
    for member, evolution in enumerate(team.evolutions):
        smaller = sum(len(program) < len(team.programs[member]) for program in evolution.front)
        for rank in np.unique(np.geomspace(1, smaller, count).astype(int) - 1).tolist() if smaller else ():
            assert evolution.stand_ins is not None
            yield Candidate(member, rank, evolution.front[rank], evolution.stand_ins[rank, :2])


def _features(candidates: list[Candidate], cases: Any) -> np.ndarray:
    programs = [each.program for each in candidates]
    outputs = outputs_of(programs, programs[0].language, cases)
    return np.nan_to_num(clipped(outputs, np.array([each.limits for each in candidates])), posinf=0, neginf=0)


def _team(candidates: list[Candidate], coefficients: np.ndarray) -> Team:
    limits = np.array([each.limits for each in candidates])
    return Team([each.program for each in candidates], limits, coefficients[1:, np.newaxis], coefficients[:1])


def _sample(errors: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Half of it drawn by error, and half evenly, since a smaller team errs in new places."""
    importance = weights * (np.abs(errors) + np.average(np.abs(errors), weights=weights) + 1e-300)
    rows, odds = np.flatnonzero(weights), np.ones(1)
    if len(errors) > MOST_CASES:
        rows, odds = drawn_by(importance, MOST_CASES, 0.5)
    return rows, weights[rows] / odds


def _path(
    candidates: list[Candidate], features: np.ndarray, objective: Objective, start: np.ndarray, limit: int
) -> Iterator[tuple[np.ndarray, Fit]]:
    """Teams as indices of candidates, largest first, each with its fit. One of them just fits within `limit`."""
    members, sizes = np.array([[each.member, len(each.program)] for each in candidates]).T.copy()
    means = np.average(features, axis=1, weights=objective.weights)
    design = np.vstack((np.ones(features.shape[1]), features - means[:, np.newaxis]))
    chosen = np.arange(len(start) - 1)
    while True:
        yield chosen, (fit := objective.fit(features[chosen], start))
        gram, moment = normal_equations(design, *objective.quadratic_model(fit.scores))
        size = sizes[chosen].sum()
        goal = max(int(STEP * size), limit if size > limit else 0)
        fewer = _eliminate(gram, moment, chosen, members, sizes, goal)
        if np.array_equal(fewer, chosen):
            return
        chosen, start = fewer, _solution(gram, moment, fewer)
        start[0] -= (start[1:] * means[chosen]).sum()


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
    goal: int,
) -> np.ndarray:
    """Take steps until the size is `goal` or less, or none is left. Nodes saved beyond it count for nothing."""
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
                    useful = min(saved, sizes[chosen].sum() - goal)
                    price = (before - _explained(gram, moment, trial)) / useful
                    if price < least:
                        best, least = trial, price
        if least == np.inf:
            break
        chosen = best
    return chosen
