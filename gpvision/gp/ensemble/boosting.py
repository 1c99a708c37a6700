"""Teams by boosting: each tree evolves on what the team so far gets wrong, and then all weights are refitted."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from gpvision.arrays import drawn_by, sample_weights
from gpvision.errors import InputError
from gpvision.gp.ensemble.linear import Objective, fit_linear
from gpvision.gp.ensemble.shrinking import shrunk
from gpvision.gp.ensemble.team import Team, clipped
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evaluation.fitness import FITNESSES
from gpvision.gp.evaluation.mixed import cases_for
from gpvision.gp.evolution.loop import Callback, Penalty, Seed, evolve, language_for
from gpvision.gp.evolution.record import Evolution
from gpvision.gp.evolution.settings import EvolutionSettings
from gpvision.gp.kernels.normal_equations import probabilities
from gpvision.gp.language.intervals import is_bounded
from gpvision.gp.language.language import Language
from gpvision.gp.language.primitive_set import PrimitiveSets
from gpvision.gp.program import Program, outputs_of
from gpvision.jit import stopwatch
from gpvision.settings import Count, NonNegative

TeamSize = Annotated[int, Field(ge=1, le=100)]

# A Newton step is unbounded on a case that the team is sure of and wrong about (Friedman et al. 2000).
LONGEST_STEP = 4.0
_LIMIT_QUANTILES = (0, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 1)
_LIMIT_CASES = 4096
# New cases fall outside the training range by up to about this share of it.
_MARGIN = 0.02
_STAND_IN_CASES = 512


class TeamSettings(EvolutionSettings):
    """`EvolutionSettings`, and how trees are joined into a team. See Teams in the config reference."""

    team_size: TeamSize = 1
    """Trees that are evolved to answer together; with more than two classes, trees for each class."""
    team_parsimony: NonNegative = 2e-5
    """What each node must earn, or its tree is dropped or made smaller: a share of the loss that is left or, for
    a classifier, of a constant answer's loss."""
    max_nodes: Count | None = None
    """The most nodes in all of a model's trees together."""
    round_cases: Count | None = None
    """If set, each tree evolves on a sample of about this many cases, which favours the team's errors."""
    ridge: NonNegative = 1.0
    """The L2 penalty on a classifying team's weights, counted in cases."""

    def of_tree(self, fitness: str) -> EvolutionSettings:
        largest = min(self.max_size, self.max_nodes or self.max_size)
        return EvolutionSettings.taken_from(self, fitness=fitness, max_size=largest)


def evolve_team(
    cases: Cases | ArrayLike,
    targets: ArrayLike,
    settings: EvolutionSettings | None = None,
    *,
    weights: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    seed: Seed = None,
    callback: Callback | None = None,
    penalty: Penalty | None = None,
    pset: PrimitiveSets | Language | None = None,
    classify: bool | None = None,
    penalty_after: Callable[[list[Program], float], Penalty] | None = None,
    start: Team | None = None,
) -> Team:
    """Evolve a team with one score: the log-odds that the target is true, or else the target itself.

    Parameters
    ----------
    cases, targets, settings, weights, names, seed, callback, penalty, pset
        As for `evolve`. `TeamSettings` say how many trees there are, and the fitness is `scaled_mse` unless set.
        `max_seconds` is for the whole team.
    classify : bool, optional
        Whether the targets are probabilities. By default they are if they are of type bool, or if the fitness
        classifies.
    penalty_after : callable, optional
        Given the programs so far and the error left, which is the weighted sum of the squared steps that the next
        tree is to fit, it returns that tree's `penalty`, as a share of that error.
    start : Team, optional
        Its trees join the team first, with their limits, and `team_size` more are evolved. They may read only
        inputs and primitives that this team has.
    """
    given = settings or TeamSettings()
    settings = TeamSettings.parse(
        {each.name: getattr(given, each.name, each.default) for each in fields(TeamSettings)}
    )
    member = settings.of_tree(settings.fitness or "scaled_mse")
    if classify is None:
        classify = np.asarray(targets).dtype == bool or FITNESSES[str(member.fitness)].classifies
        targets = np.asarray(targets) > 0 if classify else targets
    cases = Cases.of(cases) if pset is None else cases
    language = language_for(member, cases, names, pset)
    if not language.gives_numbers:
        raise InputError("a team sums numbers, and these trees give none")
    targets, rng = np.asarray(targets, np.float64), np.random.default_rng(seed)
    objective = Objective(targets, sample_weights(weights, len(targets)), classify, settings.ridge)
    cases, penalties = cases_for(language, cases), penalty_after or (lambda *_: penalty)
    team = _boost(cases, objective, settings, member, penalties, rng, start, pset=language, callback=callback)
    if len(team.programs) == 1:
        return team
    parsimony = settings.team_parsimony + (0 if classify else settings.relative_parsimony)
    return shrunk(team, cases, objective, parsimony, settings.max_nodes)


def _boost(
    cases: Any,
    objective: Objective,
    settings: TeamSettings,
    member: EvolutionSettings,
    penalty_after: Callable[[list[Program], float], Penalty | None],
    rng: np.random.Generator,
    start: Team | None,
    **options: Any,
) -> Team:
    targets, weights, classify, _ = objective
    extremes = cases.extremes() if isinstance(cases, Cases) and not classify else np.array([-np.inf, np.inf])
    limits_of = partial(_limits, settings.fitness, None if classify else extremes)
    programs = [Program.parse(str(each), options["pset"], 0.0) for each in start.programs] if start else []
    given, count = len(programs), len(programs) + settings.team_size
    limits, features = np.empty((count, 2), np.float32), np.empty((count, len(targets)), np.float32)
    # The bias comes first, then one weight a program.
    coefficients = np.r_[start.bias[0], start.weights[:, 0]].astype(np.float64) if start else np.zeros(1)
    if start:
        limits[:given] = start.limits
        features[:given] = clipped(outputs_of(programs, options["pset"], cases), start.limits)
    evolutions = [Evolution.of_given(*each) for each in zip(programs, limits, strict=False)]
    with stopwatch() as elapsed:
        coefficients, scores, _ = objective.fit(features[:given], coefficients)
        for index in range(given, count):
            steps, emphasis = (
                newton_steps(scores, targets, weights) if classify else (targets - scores, weights)
            )
            rows, emphasis = _sample(steps, emphasis, settings.round_cases, rng)
            sample, steps = cases if isinstance(rows, slice) else cases.take(rows), steps[rows]
            if settings.max_seconds:
                seconds_left = max(settings.max_seconds - elapsed(), 1e-9)
                member = replace(member, max_seconds=seconds_left / (count - index))
            penalty = penalty_after(programs, (emphasis * steps**2).sum())
            evolution = _evolve_member(sample, steps, emphasis, member, seed=rng, penalty=penalty, **options)
            outputs = evolution.best(cases, settings.threads)
            limits[index] = limits_of(evolution.best, outputs, rows, steps, emphasis)
            features[index] = clipped(outputs[np.newaxis], limits[[index]])
            programs.append(evolution.best)
            evolutions.append(_with_stand_ins(evolution, cases, features[index], limits_of))
            coefficients, scores, _ = objective.fit(features[: index + 1], np.append(coefficients, 0))
    return Team(programs, limits, coefficients[1:, np.newaxis], coefficients[:1], evolutions)


def newton_steps(scores: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each case's log-odds should move, and its weight in a least-squares fit to that."""
    chance = probabilities(scores)
    gradient = truth - chance
    curvature = np.maximum(np.maximum(chance * (1 - chance), np.abs(gradient) / LONGEST_STEP), 1e-12)
    return gradient / curvature, weights * curvature


def _sample(
    steps: np.ndarray, emphasis: np.ndarray, count: int | None, rng: np.random.Generator
) -> tuple[np.ndarray | slice, np.ndarray]:
    """Cases drawn by how much they matter, with weights that make up for the odds of being drawn."""
    if count is None or count >= len(steps):
        return slice(None), emphasis
    importance = emphasis * (np.abs(steps) + np.average(np.abs(steps), weights=emphasis) + 1e-12)
    rows, odds = drawn_by(importance, count, rng.random())
    return rows, emphasis[rows] / odds


def _evolve_member(
    cases: Cases, steps: np.ndarray, emphasis: np.ndarray, settings: EvolutionSettings, **options: Any
) -> Evolution:
    fitness = FITNESSES[str(settings.fitness)]
    if fitness.classifies:
        emphasis = emphasis * np.abs(steps)
    if fitness.scaled:
        # The loss is then the share of the error that is left, whatever the targets' unit.
        steps = steps / (np.sqrt(np.average(steps**2, weights=emphasis)) or 1)
    return evolve(cases, steps, settings, weights=emphasis / emphasis.mean(), **options)


def _with_stand_ins(
    evolution: Evolution, cases: Cases, feature: np.ndarray, limits_of: Callable[..., ArrayLike]
) -> Evolution:
    """Fit each program of the front to the winner's `feature`, now, as a saved model has no cases."""
    if not evolution.front:
        return evolution
    rows = np.arange(0, len(cases), 1 + len(cases) // _STAND_IN_CASES)
    wanted, even = feature[rows].astype(np.float64), np.ones(len(rows))
    stand_ins = np.empty((len(evolution.front), 4), np.float32)
    front = outputs_of(evolution.front, evolution.best.language, cases.take(rows), threads=1)
    for row, program, outputs in zip(stand_ins, evolution.front, front, strict=True):
        row[:2] = limits_of(program, outputs, slice(None), wanted, even)
        (row[3], row[2]), _ = fit_linear(clipped(outputs[np.newaxis], row[np.newaxis, :2]), wanted, even)
    return replace(evolution, stand_ins=stand_ins)


def _limits(
    fitness: str | None,
    extremes: np.ndarray | None,
    program: Program,
    outputs: np.ndarray,
    rows: np.ndarray | slice,
    steps: np.ndarray,
    emphasis: np.ndarray,
) -> ArrayLike:
    """Where a member's outputs are clipped. `steps` and `emphasis` are those of the cases at `rows`.

    The inputs' `extremes` are given in regression.
    """
    if fitness == "clipped_mse":
        return -1, 1
    if extremes is None:
        return _best_limits(outputs[rows], steps, emphasis)
    return regression_limits(program, outputs, extremes)


def regression_limits(program: Program, outputs: np.ndarray, extremes: np.ndarray) -> tuple[float, float]:
    """None unless the program may have a pole between the inputs' `extremes`, or just beyond them.

    Then, the range seen in training and as much again on each side: room to extrapolate, but not to a pole.
    """
    margins = np.nan_to_num(np.ptp(extremes, axis=-1, keepdims=True)) * (-_MARGIN, _MARGIN)
    if is_bounded(program.genes, program.language, extremes + margins):
        return -np.inf, np.inf
    finite = outputs[np.isfinite(outputs)].astype(np.float64)
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    return max(2 * low - high, -1e38), min(2 * high - low, 1e38)


def _best_limits(outputs: np.ndarray, steps: np.ndarray, emphasis: np.ndarray) -> np.ndarray:
    """The pair of quantiles between which the outputs explain the steps best."""
    spaced = slice(None, None, 1 + len(outputs) // _LIMIT_CASES)
    outputs, steps, emphasis = outputs[spaced], steps[spaced], emphasis[spaced] / emphasis[spaced].sum()
    finite = outputs[np.isfinite(outputs)]
    levels = np.unique(np.quantile(finite if len(finite) else [0.0], _LIMIT_QUANTILES, method="nearest"))
    if len(levels) == 1:
        return np.repeat(levels, 2)
    pairs = levels[np.transpose(np.triu_indices(len(levels), 1))]
    candidates = clipped(outputs[np.newaxis], pairs).astype(np.float64)
    candidates -= (candidates * emphasis).sum(axis=1, keepdims=True)
    covariance = (candidates * (emphasis * steps)).sum(axis=1)
    variance = (candidates**2 * emphasis).sum(axis=1)
    return pairs[np.argmax(covariance**2 / np.maximum(variance, 1e-300))]
