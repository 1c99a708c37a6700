"""Trust each of a team's trees as far as it holds on cases that it was not evolved on."""

from dataclasses import replace

import numpy as np

from gpvision.gp.ensemble.boosting import newton_steps
from gpvision.gp.ensemble.team import Team
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.kernels.normal_equations import combine, normal_equations

_NEWTON_STEPS, _SWEEPS = 3, 20


def validated(team: Team, cases: Cases, truth: np.ndarray, weights: np.ndarray, held_out: np.ndarray) -> Team:
    """For a classifying team whose first tree gives the log-odds that the others were evolved to improve on.

    Each tree's part in the change is scaled by a share from 0 to 1, as in Breiman's (1995) garrote. The shares are
    those that suit the `held_out` cases best, and a tree without any is dropped.
    """
    features, first = team.features(cases).astype(np.float64), np.eye(len(team.programs))[0]
    changes, shares, bias = team.weights[:, 0] - first, np.ones(len(first)), float(team.bias[0])
    parts = changes[:, np.newaxis] * features
    for _ in range(_NEWTON_STEPS):
        change = combine(parts, shares) + bias
        steps, curvature = newton_steps(features[0] + change, truth, weights)
        wanted, held = change + steps, curvature * held_out
        centred = parts - (parts * held).sum(axis=1, keepdims=True) / held.sum()
        gram, moment = normal_equations(centred, held, held * wanted)
        for k in np.tile(np.flatnonzero(np.diag(gram)), _SWEEPS):
            shares[k] = np.clip(
                shares[k] + (moment[k] - (gram[k] * shares).sum()) / gram[k, k],
                0,
                1,
            )
        bias = float(np.average(wanted - combine(parts, shares), weights=curvature))
    kept = [0, *np.flatnonzero(shares[1:]) + 1]
    return replace(
        team,
        programs=[team.programs[k] for k in kept],
        limits=team.limits[kept],
        weights=(first + shares * changes)[kept, np.newaxis],
        bias=np.array([bias]),
        evolutions=[team.evolutions[k] for k in kept],
    )
