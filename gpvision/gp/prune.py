"""Make a team smaller by the data: replace with constants the subtrees that hardly matter on some cases."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from gpvision.errors import InputError
from gpvision.gp.ensemble.team import Team
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.kernels import genes as g
from gpvision.gp.program import Program
from gpvision.gp.simplify import simplify, simplify_team
from gpvision.gp.trial import Measure, Trial, subtree_sizes, with_constant


def prune(
    team: Team,
    cases: Cases | ArrayLike,
    targets: ArrayLike | None = None,
    tolerance: float = 0.001,
    measure: Measure = "error rate",
) -> Team:
    """A simplified team whose loss on these validation cases is at most `tolerance` higher.

    `targets` and `measure` are those of a `Trial`. For a lone tree, pass `Team.alone(program)`.
    """
    if not 0 <= tolerance < np.inf:
        raise InputError(f"the tolerance for pruning must be 0 or more, not {tolerance}")
    trial = Trial(simplify_team(team), cases, targets, measure)
    first_loss = trial.loss
    for member in range(len(team.programs)):
        # Each tree gets its share of the tolerance, and what the earlier ones left of theirs.
        allowed = first_loss + tolerance * (member + 1) / len(team.programs)
        while smaller := _best_cut(trial, member, min(allowed, trial.loss + tolerance)):
            trial = trial.changed(member, trial.team.with_program(member, smaller))
    return trial.team


def _best_cut(trial: Trial, member: int, allowed: float) -> Program | None:
    """The cut that costs least for each node that it saves; among free ones, the largest."""
    program = trial.team.programs[member]
    cuts = list(_cuts(trial, member))
    losses, savings = trial.losses(member, cuts), len(program) - np.array([len(cut) for cut in cuts])
    prices = np.maximum(losses - trial.loss, 0) / np.maximum(savings, 0.5)
    for index in np.lexsort((losses, -savings, prices)):
        if losses[index] <= allowed:
            smaller = simplify(Program.from_genes(cuts[index], program.language))
            if len(smaller) < len(program):
                return smaller
    return None


def _cuts(trial: Trial, member: int) -> Iterator[np.ndarray]:
    """Each subtree as one of its usual values, and as 0 or 1, which may let its parent go too."""
    genes, language = trial.team.programs[member].genes, trial.team.language
    sizes = subtree_sizes(genes, language)
    for node, usual in enumerate(trial.constants(member)):
        opcode = g.opcode_of(genes[node])
        if opcode != g.COORDINATE:
            is_number = sizes[node] > 1 and language.signatures[opcode, g.RETURNS] == g.REAL_TYPE
            for value in dict.fromkeys((*usual, 0, 1) if is_number else (0, 1)):
                yield with_constant(genes, node, sizes[node], value, language)
