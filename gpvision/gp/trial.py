"""What a team's loss would be if one of its trees were different."""

from collections.abc import Sequence
from copy import copy
from itertools import chain
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from gpvision.errors import InputError
from gpvision.gp.ensemble.team import Team, clipped
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evaluation.evaluator import Evaluator
from gpvision.gp.kernels import genes as g
from gpvision.gp.language.language import Language
from gpvision.gp.language.population import Population

Measure = Literal["error rate", "log loss", "unexplained variance"]
# As many trees are tried at a time as give this many scores.
BATCH_SCORES = 2**22
_FAR = 1e30


def decisions(scores: np.ndarray) -> np.ndarray:
    """The class for each row of scores: with one score, whether it is above 0, and else the greatest."""
    return (scores[..., 0] > 0).astype(np.intp) if scores.shape[-1] == 1 else scores.argmax(axis=-1)


def subtree_sizes(genes: np.ndarray, language: Language) -> np.ndarray:
    sizes, heights = np.empty((2, len(genes)), np.int64)
    g.measure(genes, language.signatures, sizes, heights)
    return sizes


class Trial:
    """A team on fixed cases. `targets` are class indices, or real values for "unexplained variance".

    Without targets, the team's own answers stand in for them, so that a loss measures a change of behaviour.
    """

    def __init__(
        self,
        team: Team,
        cases: Cases | ArrayLike,
        targets: ArrayLike | None = None,
        measure: Measure = "error rate",
    ) -> None:
        self.team, self.cases, self.measure = team, Cases.of(cases), measure
        self._evaluator = Evaluator(team.language, self.cases, cache_mb=64)
        self._votes = team.features(self.cases)
        self.scores = team.combined(self._votes)
        own = _finite(self.scores[:, 0]) if measure == "unexplained variance" else decisions(self.scores)
        self.targets = own if targets is None else np.asarray(targets, own.dtype)
        if not len(self.cases) or self.targets.shape != own.shape:
            raise InputError(f"there are {len(self.cases)} cases and {self.targets.size} targets")

    @property
    def loss(self) -> float:
        return float(self.case_losses(self.scores).mean())

    def changed(self, member: int, team: Team) -> "Trial":
        """The trial of a team whose programs and limits differ from this one's only in that member."""
        trial, votes = copy(self), self._votes.copy()
        votes[member] = clipped(self.outputs([team.programs[member].genes]), team.limits[[member]])
        trial.team, trial._votes, trial.scores = team, votes, team.combined(votes)
        return trial

    def case_losses(self, scores: np.ndarray) -> np.ndarray:
        """From scores of shape (..., cases, scores)."""
        if self.measure == "error rate":
            return decisions(scores) != self.targets
        scores = _finite(scores)
        if self.measure == "unexplained variance":
            return (scores[..., 0] - self.targets) ** 2 / (self.targets.var() or 1)
        if scores.shape[-1] == 1:
            return np.logaddexp(0, np.where(self.targets, -scores[..., 0], scores[..., 0]))
        scores -= scores.max(axis=-1, keepdims=True)
        return np.log(np.exp(scores).sum(axis=-1)) - scores[..., np.arange(len(self.targets)), self.targets]

    def outputs(self, trees: Sequence[np.ndarray]) -> np.ndarray:
        """One row for each tree of genes."""
        return self._evaluator.outputs(Population.of(trees))

    def node_outputs(self, genes: np.ndarray) -> np.ndarray:
        sizes = subtree_sizes(genes, self.team.language)
        return self.outputs([genes[node : node + size] for node, size in enumerate(sizes)])

    def losses(self, member: int, trees: Sequence[np.ndarray]) -> np.ndarray:
        """The loss with each of the trees in the place of that member, under its limits and weights."""
        team, others = self.team, np.arange(len(self._votes)) != member
        batch, losses = max(1, BATCH_SCORES // self.scores.size), []
        with np.errstate(all="ignore"):
            rest = team.bias + np.einsum("kc,ks->cs", self._votes[others], team.weights[others])
            for start in range(0, len(trees), batch):
                votes = clipped(self.outputs(trees[start : start + batch]), team.limits[[member]])
                scores = rest + votes[..., np.newaxis] * team.weights[member]
                losses.append(self.case_losses(scores).mean(axis=-1))
        return np.concatenate(losses)

    def constants(self, member: int) -> np.ndarray:
        """Values that may stand for each node, as rows: its mean, its median, and its mean within the limits."""
        outputs = self.node_outputs(self.team.programs[member].genes)
        medians = np.sort(outputs, axis=1)[:, outputs.shape[1] // 2]
        limited = finite_means(clipped(outputs, self.team.limits[[member]]))
        return np.column_stack((finite_means(outputs), medians, limited))

    def impacts(self, member: int) -> np.ndarray:
        """For each node, how much the loss grows when it is replaced by a constant.

        Of its `constants`, that is the one which changes the tree's clipped output least. A few extreme outputs
        move a mean far beyond the limits, where it would stand for nothing that the node does.
        """
        genes, language = self.team.programs[member].genes, self.team.language
        sizes, vote, trees = subtree_sizes(genes, language), _finite(self._votes[member]), [genes]
        constants, batch = self.constants(member), max(1, BATCH_SCORES // (16 * len(vote)))
        for start in range(0, len(genes), batch):
            choices = [
                [with_constant(genes, node, sizes[node], value, language) for value in values]
                for node, values in enumerate(constants[start : start + batch], start)
            ]
            votes = _finite(clipped(self.outputs([*chain(*choices)]), self.team.limits[[member]]))
            nearest = ((votes - vote) ** 2).sum(axis=1).reshape(len(choices), -1).argmin(axis=1)
            trees += [own[k] for own, k in zip(choices, nearest, strict=True)]
        losses = self.losses(member, trees)
        return losses[1:] - losses[0]


def finite_means(outputs: np.ndarray) -> np.ndarray:
    """Of each row. A row without a finite value gives its first."""
    finite = np.isfinite(outputs)
    counts, sums = finite.sum(axis=1), outputs.sum(axis=1, where=finite, dtype=np.float64)
    return np.where(counts > 0, sums / np.maximum(counts, 1), outputs[:, 0])


def with_constant(genes: np.ndarray, node: int, size: int, value: float, language: Language) -> np.ndarray:
    """The tree with a constant of the same type in the place of the `size` genes from `node`."""
    kind = int(language.signatures[g.opcode_of(genes[node]), g.RETURNS])
    constant = g.constant_gene(kind, value > 0.5 if kind == g.BOOLEAN_TYPE else value)
    return np.concatenate((genes[:node], [constant], genes[node + size :]))


def _finite(scores: np.ndarray) -> np.ndarray:
    return np.fmin(np.fmax(scores, -_FAR), _FAR).astype(np.float64)
